import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { NODE_VARIABLES } from "../../support/embedded-server.ts";
import { CLI } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { until } from "../../support/wait.ts";
import { newHost } from "./hosts.ts";

const NODE_FILES = ["access.conf", "server.pem", "server-key.pem", "ca.pem"];

export const harness2 = (...args) => [process.execPath, CLI, ...args];

/** `serve --listen`: the embedded server and a coordinator on one machine. */
export async function singleServer() {
  const host = newHost("serve");
  const home = join(host.folder, ".harness2");
  const start = () => host.start(harness2("serve", "--listen", `${host.address}:4222`)).said("Serving");
  return { host, home, access: join(home, "access"), start, serve: await start() };
}

/** Three machines that run the configuration in deploy/nats as it is. The first `running` of them are started. */
export async function threeNodes(running = 3) {
  const hosts = [1, 2, 3].map((number) => newHost(`nats-${number}`));
  const access = join(scratch("access"), "access");
  const addresses = hosts.map(({ address }) => address);
  const issuing = newHost("admin").start(harness2("access", "--out", access, "--servers", addresses.join()));
  if ((await issuing.exited) !== 0) throw new Error(issuing.output);
  const nodes = hosts.map((host, index) => {
    for (const file of NODE_FILES) copyFileSync(join(access, file), join(host.folder, file));
    copyFileSync("deploy/nats/nats.conf", join(host.folder, "nats.conf"));
    const variables = {
      ...NODE_VARIABLES,
      NATS_NAME: `nats-${index + 1}`,
      NATS_STORE: join(host.folder, "store"),
      NATS_ROUTES: JSON.stringify(addresses.map((address) => `nats://${address}:6222`)),
    };
    const start = () => host.start([process.env.HARNESS2_NATS_SERVER, "--config", "nats.conf"], variables);
    return { host, name: variables.NATS_NAME, start, server: index < running ? start() : undefined };
  });
  const servers = nodes.slice(0, running).map(({ server }) => server);
  await until(() => servers.some((server) => /metadata leader/.test(server.output) || !server.isRunning()));
  for (const server of servers) await server.said("Server is ready");
  return { access, nodes };
}
