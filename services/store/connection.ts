import { connect, type JetStreamClient, type JetStreamManager, type NatsConnection, type StreamConfig } from "nats";
import { messageOf, UserError } from "../user-error.ts";
import { attachEmbeddedServer } from "./embedded/attach.ts";
import { isSupportedVersion, MIN_SERVER_VERSION } from "./embedded/version.ts";
import { API, isApiError, orAbsent, RETRY_DELAY_MS, throughOutage } from "./errors.ts";

const REQUEST_TIMEOUT_MS = 5_000;

export interface StoreAddress {
  home: string;
  natsUrl: string | undefined;
  serverBinary: string | undefined;
}

/** A connection to JetStream. Only this folder looks inside. */
export interface Store {
  nats: NatsConnection;
  jetStream: JetStreamClient;
  manager: JetStreamManager;
  close(): Promise<void>;
}

interface Server {
  url: string;
  user?: string;
  password?: string;
  release?(): Promise<void>;
}

/** Takes the credentials out of the address, so that no message can show them. */
function namedServer(natsUrl: string): Server {
  const url = URL.parse(natsUrl.includes("://") ? natsUrl : `nats://${natsUrl}`);
  if (!url?.host) throw new UserError("--nats: this is no address; write it as nats://HOST:PORT");
  const [user, password] = [url.username, url.password].map((part) => decodeURIComponent(part) || undefined);
  return { url: `${url.protocol}//${url.host}`, user, password };
}

async function connectTo({ url, user, password }: Server): Promise<NatsConnection> {
  const signIn = password === undefined ? { token: user } : { user, pass: password };
  const nats = await connect({
    servers: url,
    ...signIn,
    name: "harness2",
    timeout: REQUEST_TIMEOUT_MS,
    maxReconnectAttempts: -1,
    reconnectTimeWait: RETRY_DELAY_MS,
    noAsyncTraces: true,
  }).catch((error: unknown) => {
    throw new UserError(`Cannot connect to ${url} (${messageOf(error)}); check the address and the credentials`);
  });
  const { version = "", jetstream } = nats.info ?? {};
  if (jetstream && isSupportedVersion(version)) return nats;
  await nats.close();
  const lack = jetstream
    ? `is version ${version}; use ${MIN_SERVER_VERSION} or newer`
    : "has no JetStream; start it with --jetstream";
  throw new UserError(`The NATS server at ${url} ${lack}`);
}

/** Connects to the server named, or else to the home's own, which is started if need be. */
export async function openStore(address: StoreAddress, report: (line: string) => void): Promise<Store> {
  const { home, natsUrl, serverBinary: binary } = address;
  const server: Server = natsUrl ? namedServer(natsUrl) : await attachEmbeddedServer({ home, binary, report });
  try {
    const nats = await connectTo(server);
    const options = { timeout: REQUEST_TIMEOUT_MS };
    const manager = await nats.jetstreamManager({ ...options, checkAPI: false });
    const close = () => nats.close().finally(() => server.release?.());
    return { nats, jetStream: nats.jetstream(options), manager, close };
  } catch (error) {
    await server.release?.();
    throw error;
  }
}

export async function streamInfo({ manager }: Store, stream: string) {
  return throughOutage(() => manager.streams.info(stream)).catch(orAbsent);
}

/** An existing stream is left as it is, since an operator may have tuned it. */
export async function ensureStream(store: Store, config: Partial<StreamConfig> & { name: string }): Promise<void> {
  if (await streamInfo(store, config.name)) return;
  await throughOutage(() => store.manager.streams.add(config)).catch((error: unknown) => {
    if (!isApiError(error, API.streamExists)) throw error;
  });
}

export function serverVersion({ nats }: Store): string {
  return nats.info?.version ?? "of an unknown version";
}
