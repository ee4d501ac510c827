import {
  connect,
  type JetStreamClient,
  type JetStreamManager,
  type MsgRequest,
  type NatsConnection,
  type StreamConfig,
} from "nats";
import { UserError } from "../base/user-error.ts";
import { inboxPrefixOf } from "./access/permissions.ts";
import type { Route } from "./access/sign-in.ts";
import { isRemote, reach, type StoreAddress } from "./address.ts";
import { isSupportedVersion, MIN_SERVER_VERSION } from "./embedded/version.ts";
import { API, connectionProblem, isApiError, orAbsent, RETRY_DELAY_MS, throughOutage } from "./errors.ts";

const REQUEST_TIMEOUT_MS = 5_000;
/** A server that vanishes without closing the socket is left after three pings, where the default takes six minutes. */
const PING_INTERVAL_MS = 4_000;
const CLUSTER_REPLICAS = 3;

/**
 * A connection to JetStream. Only this folder looks inside. What names a type of `nats` is left out of the package's
 * declarations, since those types do not compile without the DOM's.
 */
export interface Store {
  /** @internal */
  nats: NatsConnection;
  /** @internal */
  jetStream: JetStreamClient;
  /** @internal */
  manager: JetStreamManager;
  /** Where this machine may keep caches of the store. */
  home: string;
  /** Whether the server is the home's own, and so keeps its streams there. */
  isEmbedded: boolean;
  /** Whom the server knows this connection as, if it signed in by name. */
  user?: string;
  /** How many copies a new stream gets. */
  replicas: number;
  /** Resolves at the end of this turn of the event loop. What is sent then goes out in one write, not one each. */
  together(): Promise<void>;
  close(): Promise<void>;
}

async function connectTo(route: Route): Promise<NatsConnection> {
  const url = route.servers.join(",");
  const nats = await connect({
    ...route,
    inboxPrefix: inboxPrefixOf(route.user),
    name: "harness2",
    timeout: REQUEST_TIMEOUT_MS,
    pingInterval: PING_INTERVAL_MS,
    maxReconnectAttempts: -1,
    reconnectTimeWait: RETRY_DELAY_MS,
    noAsyncTraces: true,
  }).catch((error: unknown) => {
    throw connectionProblem(url, error);
  });
  const { version = "", jetstream } = nats.info ?? {};
  if (jetstream && isSupportedVersion(version)) return nats;
  await nats.close();
  const lack = jetstream
    ? `is version ${version}; use ${MIN_SERVER_VERSION} or newer`
    : "has no JetStream; start it with --jetstream";
  throw new UserError(`The NATS server at ${url} ${lack}`);
}

function gathering(): Store["together"] {
  let turn: Promise<void> | undefined;
  return () => {
    turn ??= new Promise((resolve) =>
      setImmediate(() => {
        turn = undefined;
        resolve();
      }),
    );
    return turn;
  };
}

/** Connects to the server named, or else to the home's own, which is started if need be. */
export async function openStore(address: StoreAddress, report: (line: string) => void): Promise<Store> {
  return storeOn(await reach(address, report), address);
}

/** @internal */
export async function storeOn(server: Awaited<ReturnType<typeof reach>>, address: StoreAddress): Promise<Store> {
  try {
    const nats = await connectTo(server.route);
    const options = { timeout: REQUEST_TIMEOUT_MS };
    const manager = await nats.jetstreamManager({ ...options, checkAPI: false });
    const close = () => nats.close().finally(() => server.release?.());
    const replicas = address.replicas ?? (nats.info?.cluster ? CLUSTER_REPLICAS : 1);
    return {
      nats,
      jetStream: nats.jetstream(options),
      manager,
      home: address.home,
      isEmbedded: !isRemote(address),
      user: server.route.user,
      replicas,
      together: gathering(),
      close,
    };
  } catch (error) {
    await server.release?.();
    throw error;
  }
}

/** @internal */
export async function streamInfo({ manager }: Store, stream: string) {
  return throughOutage(() => manager.streams.info(stream)).catch(orAbsent);
}

/** @internal */
export async function messageAt({ manager }: Store, stream: string, query: MsgRequest) {
  return throughOutage(() => manager.streams.getMessage(stream, query)).catch(orAbsent);
}

/** An existing stream is left as it is, since an operator may have tuned it. @internal */
export async function ensureStream(store: Store, config: Partial<StreamConfig> & { name: string }): Promise<void> {
  if (await streamInfo(store, config.name)) return;
  await throughOutage(() => store.manager.streams.add({ num_replicas: store.replicas, ...config })).catch(
    (error: unknown) => {
      if (!isApiError(error, API.streamExists)) throw error;
    },
  );
}

/** @internal */
export async function purge({ manager }: Store, stream: string, filter: string): Promise<void> {
  await throughOutage(() => manager.streams.purge(stream, { filter })).catch(orAbsent);
}

/** @internal */
export function serverVersion({ nats }: Store): string {
  return nats.info?.version ?? "of an unknown version";
}
