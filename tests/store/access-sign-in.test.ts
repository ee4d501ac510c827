import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { nkeys } from "nats";
import * as assert from "uvu/assert";
import { locate } from "../../services/launch/settings/location.ts";
import { writeClusterAccess } from "../../services/store/access/cluster-access.ts";
import { ensureStream, openStore, streamInfo } from "../../services/store/connection.ts";
import { findServerBinary } from "../../services/store/embedded/binary.ts";
import { NODE_VARIABLES } from "../support/embedded-server.ts";
import { needs } from "../support/programs.ts";
import { CLI, refusalOf } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";

const test = needs("unshare", "ip");
const { path: binary } = await findServerBinary({ report() {} });
const servers = [];

const open = async (options, variables = {}) => openStore(await locate(options, scratch(), variables), () => {});
const signsIn = async (options, variables = {}) => (await open(options, variables)).close();

function privateFile(text) {
  const path = join(scratch(), "secret");
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

async function freePorts(count) {
  const listeners = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(listeners.map((listener) => once(listener, "listening")));
  const ports = listeners.map((listener) => listener.address().port);
  await Promise.all(listeners.map((listener) => once(listener.close(), "close")));
  return ports;
}

async function startNats(config, { port = -1, cwd = scratch() } = {}) {
  const file = join(cwd, `${port}.conf`);
  writeFileSync(file, `host: 127.0.0.1\nport: ${port}\njetstream { store_dir: "${scratch()}" }\n${config}\n`);
  const server = spawn(binary, ["-c", file], { env: NODE_VARIABLES, stdio: ["ignore", "ignore", "pipe"] });
  servers.push(server);
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  return until(() => /client connections on (\S+)\n/.exec(log)?.[1]);
}

test.after.each(() => Promise.all(servers.splice(0).map((server) => server.kill("SIGKILL") && once(server, "exit"))));

test("a password or a token signs in from the address or from variables", async () => {
  const nats = await startNats('authorization { user: ann, password: "p@ss,/1" }');
  await signsIn({ nats: `nats://ann:${encodeURIComponent("p@ss,/1")}@${nats}` });
  await signsIn({ nats }, { HARNESS2_NATS_USER: "ann", HARNESS2_NATS_PASSWORD: "p@ss,/1" });
  assert.not.match(await refusalOf(open({ nats: `nats://ann:12/hidden@${nats}` })), /12|hidden/);
  assert.match(await refusalOf(open({ nats: `tls://${nats}` })), "offers no TLS");
  const byToken = await startNats("authorization { token: sesame }");
  await signsIn({ nats: `sesame@${byToken}` });
  await signsIn({ nats: byToken }, { HARNESS2_NATS_TOKEN: "sesame" });
});

test("a seed or a .creds file signs in, unless others can read it", async () => {
  const user = nkeys.createUser();
  const seed = Buffer.from(user.getSeed()).toString();
  const nats = await startNats(`authorization { users: [{ nkey: ${user.getPublicKey()} }] }`);
  const credentials = privateFile(`\uFEFF${seed}\r\n`);
  await signsIn({ nats, credentials });
  assert.match(await refusalOf(open({ credentials })), "add --nats");
  chmodSync(credentials, 0o644);
  assert.match(await refusalOf(open({ nats, credentials })), `chmod 600 '${credentials}'`);
  assert.not.match(await refusalOf(open({ nats, credentials: privateFile('{"password": hidden}') })), "hidden");

  const [operator, system, account] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createAccount()];
  const jwt = (issuer, subject, claims) => {
    const body = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { version: 2, ...claims } };
    const parts = [{ typ: "JWT", alg: "ed25519-nkey" }, body].map((part) => Buffer.from(JSON.stringify(part)));
    const signed = parts.map((part) => part.toString("base64url")).join(".");
    return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString("base64url")}`;
  };
  const limits = { subs: -1, data: -1, payload: -1 };
  const preload = [system, account].map(
    (key) => `${key.getPublicKey()}: "${jwt(operator, key, { type: "account", limits: { ...limits, conn: -1 } })}"`,
  );
  const byJwt = await startNats(`operator: "${jwt(operator, operator, { type: "operator" })}"
    system_account: ${system.getPublicKey()}\nresolver: MEMORY\nresolver_preload: { ${preload.join(", ")} }`);
  const armored = (name, text) => `-----BEGIN ${name}-----\r\n${text}\r\n------END ${name}------\r\n`;
  const creds = armored("NATS USER JWT", jwt(account, user, { type: "user", ...limits }));
  await signsIn({ nats: byJwt, credentials: privateFile(creds + armored("USER NKEY SEED", seed)) });
});

test("the access command's files secure a cluster, whose new streams get three replicas", async () => {
  const ports = await freePorts(6);
  const [clients, routes] = [ports.slice(0, 3), ports.slice(3)];
  const out = scratch();
  const command = [CLI, "access", "--out", out, "--servers", clients.map((port) => `127.0.0.1:${port}`).join(",")];
  await execa(process.execPath, command);
  const peers = routes.map((port) => `"nats://127.0.0.1:${port}"`);
  for (const [index, port] of clients.entries()) {
    const cluster = `cluster { name: c, listen: "127.0.0.1:${routes[index]}", routes: [${peers}] }`;
    await startNats(`server_name: n${index}\ninclude access.conf\n${cluster}`, { port, cwd: out });
  }
  for (const [name, variables, replicas] of [
    ["usual", {}, 3],
    ["single", { HARNESS2_REPLICAS: "1" }, 1],
  ]) {
    const store = await open({ credentials: join(out, "coordinator.json") }, variables);
    await ensureStream(store, { name, subjects: [name] });
    assert.is((await streamInfo(store, name)).config.num_replicas, replicas);
    await store.close();
  }
  assert.match(await refusalOf(open({ nats: `127.0.0.1:${clients[0]}` })), "--tls-ca");
});

test("certificates are checked both ways, and a listener takes a given one", async () => {
  const out = scratch();
  await writeClusterAccess({ out, servers: "127.0.0.1" });
  const [tlsCa, tlsCert, tlsKey] = ["ca.pem", "server.pem", "server-key.pem"].map((name) => join(out, name));
  const nats = await startNats(
    `tls { cert_file: "${tlsCert}", key_file: "${tlsKey}", ca_file: "${tlsCa}", verify: true }`,
  );
  await signsIn({ nats, tlsCa, tlsCert, tlsKey });
  assert.match(await refusalOf(open({ nats, tlsCa })), "Cannot connect");
  assert.match(await refusalOf(open({ nats, tlsCa, tlsCert, tlsKey: join(out, "ca-key.pem") })), "is not the key of");

  const home = scratch();
  const owner = await open({ home, listen: "127.0.0.1:0", listenCert: tlsCert, listenKey: tlsKey });
  assert.ok(owner.nats.info.tls_required);
  await signsIn({ home });
  await signsIn({ credentials: join(home, "access", "worker.json") });
  await owner.close();

  const authority = readFileSync(tlsCa, "utf8");
  await writeClusterAccess({ out, servers: "localhost" });
  assert.is(readFileSync(tlsCa, "utf8"), authority);
  const misnamed = await startNats(`tls { cert_file: "${tlsCert}", key_file: "${tlsKey}" }`);
  assert.match(await refusalOf(open({ nats: misnamed, tlsCa })), "does not match");
});

test("a cluster whose streams are in no account keeps them there, and is told how to part its roles", async () => {
  const [out, notices] = [scratch(), []];
  const conf = join(out, "access.conf");
  const write = () => writeClusterAccess({ out, servers: "127.0.0.1" }, (line) => notices.push(line));
  await write();
  await write();
  assert.equal([/^accounts/m.test(readFileSync(conf, "utf8")), notices], [true, []]);
  writeFileSync(conf, "authorization: {}\n");
  await write();
  assert.not.match(readFileSync(conf, "utf8"), "accounts");
  assert.match(notices.join(), "share one NATS account");
  await signsIn({ credentials: join(out, "worker.json"), nats: await startNats("include access.conf", { cwd: out }) });
});

const LISTENING = `
  const { openStore } = await import(process.argv[1]);
  const home = process.argv[2];
  const open = (address) => openStore({ home, ...address }, console.error);
  for (const address of ["10.9.0.1:4222", "0.0.0.0:4222"]) {
    const stores = [await open({ listen: { address } }), await open({})];
    stores.push(await open({ signIn: { credentialsFile: home + "/access/worker.json" } }));
    console.log(stores.map(({ nats }) => nats.info.tls_required).join());
    for (const store of stores) await store.close();
  }`;

test("a listener beyond loopback requires TLS, in a network of its own", async () => {
  const network = "ip link set lo up && ip link add v0 type veth peer name v1 && ip addr add 10.9.0.1/24 dev v0";
  const script = `${network} && ip link set v0 up && ip link set v1 up && exec "$@"`;
  const node = [process.execPath, "--input-type=module", "-e", LISTENING, join(CLI, "../../store/connection.js")];
  const { stdout } = await execa("unshare", ["-rn", "sh", "-c", script, "sh", ...node, scratch()]);
  assert.is(stdout, "true,true,true\ntrue,true,true");
});

test.run();
