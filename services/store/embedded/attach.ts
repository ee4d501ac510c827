import { messageOf, UserError } from "../../user-error.ts";
import { findServerBinary } from "./binary.ts";
import { LOOPBACK, USER } from "./config.ts";
import { MAX_RESTARTS, restartLimit } from "./restart-limit.ts";
import { keptPassword, prepareServerFolder } from "./server-folder.ts";
import { linkToSupervisor, type SupervisorLink } from "./supervisor-link.ts";

export interface AttachOptions {
  home: string;
  binary?: string;
  report(line: string): void;
}

export interface EmbeddedServer {
  url: string;
  user: string;
  password: string;
  /** Detaches. If this was the last client, the server has stopped by the time it resolves. */
  release(): Promise<void>;
}

/** Attaches to the one server of a home, starting it if need be. It stays at the same address until released. */
export async function attachEmbeddedServer(options: AttachOptions): Promise<EmbeddedServer> {
  try {
    const folder = prepareServerFolder(options.home);
    const link = () => linkToSupervisor(folder, async () => (await findServerBinary(options)).path);
    const first = await link();
    return {
      url: `nats://${LOOPBACK}:${first.port}`,
      user: USER,
      password: keptPassword(folder),
      release: stayAttached(first, link, options.report),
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
    const link = await current.catch(() => undefined);
    await link?.leave();
  };
}
