import type { Environment } from "../base/environment.ts";
import { UserError } from "../base/user-error.ts";
import type { Route } from "./access/sign-in.ts";
import { attachEmbeddedServer } from "./embedded/attach.ts";
import type { Meanwhile } from "./embedded/supervisor-link.ts";
import type { Listen, SignIn } from "./server-options.ts";

export interface StoreAddress {
  home: string;
  natsUrl: string | undefined;
  serverBinary: string | undefined;
  signIn?: SignIn;
  listen?: Listen;
  replicas?: number;
  environment?: Environment;
}

/** Whether the store is on some other server than the home's own. */
export function isRemote({ natsUrl, signIn }: StoreAddress): boolean {
  return Boolean(natsUrl || signIn?.credentialsFile);
}

/**
 * Finds the server, or starts it. This needs no NATS client, so a server can start while one is loaded.
 * @internal
 */
export async function reach(
  address: StoreAddress,
  report: (line: string) => void,
  meanwhile?: Meanwhile,
): Promise<{ route: Route; release?(): Promise<void> }> {
  const { home, natsUrl, serverBinary: binary, signIn = {}, listen, environment: network } = address;
  if (isRemote(address)) {
    if (listen) throw new UserError("--listen opens the embedded server; leave it out, or name no other server");
    return { route: await (await import("./access/sign-in.ts")).routeTo(natsUrl, signIn) };
  }
  const { url, user, password, ca, release } = await attachEmbeddedServer({
    home,
    binary,
    listen,
    network,
    report,
    meanwhile,
  });
  // The certificate comes from the server's own folder, so the name in it does not matter.
  const tls = { ca, allowPartialTrustChain: true, checkServerIdentity: () => undefined };
  return { route: { servers: [url], user, pass: password, ...(ca && { tls }) }, release };
}
