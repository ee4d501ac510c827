import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../base/environment.ts";
import { logFailure } from "../../base/logger.ts";
import { messageOf, UserError } from "../../base/user-error.ts";
import { formatHostPort, formatUrl } from "../access/addresses.ts";
import { passwordOf } from "../access/server-access.ts";
import type { Listen } from "../server-options.ts";
import { findServerBinary } from "./binary.ts";
import { checkedListener, type Listener, localHostOf, satisfies, usesTls } from "./listener.ts";
import { MAX_RESTARTS, restartLimit } from "./restart-limit.ts";
import { FILES, keptPassword, prepareServerFolder } from "./server-folder.ts";
import { linkToSupervisor, type Meanwhile, type SupervisorLink } from "./supervisor-link.ts";

export interface AttachOptions {
  home: string;
  binary?: string;
  listen?: Listen;
  network?: Environment;
  report(line: string): void;
  meanwhile?: Meanwhile;
}

export interface EmbeddedServer {
  url: string;
  user: string;
  password: string;
  /** The certificate to trust, if the server speaks TLS. */
  ca: string | undefined;
  /** Detaches. If this was the last client, the server has stopped by the time it resolves. */
  release(): Promise<void>;
}

/** Attaches to the one server of a home, starting it if need be. It stays at the same address until released. */
export async function attachEmbeddedServer(options: AttachOptions): Promise<EmbeddedServer> {
  try {
    const wanted = options.listen && (await checkedListener(options.listen));
    const folder = prepareServerFolder(options.home);
    const link = (listener: Listener | undefined) =>
      linkToSupervisor(folder, async () => (await findServerBinary(options)).path, listener, options.meanwhile);
    const first = await link(wanted);
    const { port, listener } = first;
    if (wanted && !satisfies(listener, wanted)) {
      await first.leave();
      throw new UserError(
        `The server of ${options.home} is already running without the listener ${formatHostPort(wanted)}: let the commands that use it end, then start this one again`,
      );
    }
    const tls = listener !== undefined && usesTls(listener);
    return {
      url: formatUrl({ host: localHostOf(listener), port }, tls),
      user: "coordinator",
      password: passwordOf(keptPassword(folder), "coordinator"),
      ca: tls ? readFileSync(join(folder, FILES.trust), "utf8") : undefined,
      // Whichever client replaces a lost supervisor brings the listener back.
      release: stayAttached(first, () => link(listener), options.report),
    };
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new UserError(
      `Cannot keep the store in ${options.home} (${error.message}): give --home a folder you can write`,
    );
  }
}

/** Replaces a supervisor that was killed, until the returned function is called. */
function stayAttached(
  first: SupervisorLink,
  relink: () => Promise<SupervisorLink>,
  report: (line: string) => void,
): () => Promise<void> {
  let current = Promise.resolve(first);
  let released = false;

  async function watch(): Promise<void> {
    const mayRestart = restartLimit();
    let failure = await first.closed;
    while (!released) {
      if (failure) throw failure;
      if (!mayRestart())
        throw new Error(
          `The embedded nats-server was lost again after ${MAX_RESTARTS} restarts: run the command again`,
        );
      current = relink();
      const link = await current;
      if (link.port !== first.port)
        throw new Error(`The embedded nats-server lost port ${first.port} to another program: run the command again`);
      failure = await link.closed;
    }
  }
  watch().catch((error) => report(messageOf(error)));

  return async () => {
    released = true;
    const link = await current.catch(logFailure("debug", "there is no supervisor to leave"));
    await link?.leave();
  };
}
