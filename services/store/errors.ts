import { setTimeout as sleep } from "node:timers/promises";
import { ErrorCode, NatsError } from "nats";
import { messageOf, UserError } from "../base/user-error.ts";

/** How long a restart, a failover or a partition is waited out. */
const MAX_OUTAGE_SECONDS = 600;
/** Nodes that start together take a moment to meet. A cluster that has too few is refused after this long. */
const MAX_PEER_WAIT_SECONDS = 30;
export const RETRY_DELAY_MS = 200;

/** JetStream's own error codes. */
export const API = {
  accountFull: 10002,
  noPeers: 10005,
  temporarilyUnavailable: 10008,
  consumerNotFound: 10014,
  serverFull: 10023,
  noMessage: 10037,
  storageFull: 10047,
  streamExists: 10058,
  streamNotFound: 10059,
  wrongLastSequence: 10071,
  replicasNotSupported: 10074,
  storeFailed: 10077,
  streamOffline: 10118,
} as const;

export function isApiError(error: unknown, ...codes: number[]): error is NatsError {
  return error instanceof NatsError && codes.includes(error.api_error?.err_code ?? 0);
}

/** For `catch`: the thing asked for is not there, which is an answer. */
export function orAbsent(error: unknown): undefined {
  if (isApiError(error, API.noMessage, API.streamNotFound, API.consumerNotFound)) return undefined;
  throw error;
}

export function isForbidden(error: unknown): boolean {
  return error instanceof NatsError && error.isPermissionError();
}

const PASSING: string[] = [
  ErrorCode.Timeout,
  ErrorCode.NoResponders,
  ErrorCode.Disconnect,
  ErrorCode.JetStream408RequestTimeout,
];

export function isPassing(error: unknown): boolean {
  if (!(error instanceof NatsError)) return false;
  return error.api_error
    ? isApiError(error, API.temporarilyUnavailable, API.streamOffline)
    : PASSING.includes(error.code);
}

export class OutageError extends UserError {}
export class StoreFullError extends UserError {}

/** The store failed, and not what was asked of it. */
export function isStoreTrouble(error: unknown): boolean {
  return error instanceof NatsError || error instanceof OutageError || error instanceof StoreFullError;
}

/** The server meets either its own limit, by default three quarters of the free space, or the end of the disk. */
export function explained(error: unknown): unknown {
  const said = error instanceof NatsError ? (error.api_error?.description ?? "") : "";
  const isFull =
    isApiError(error, API.accountFull, API.serverFull, API.storageFull) || /no space left|quota exceeded/.test(said);
  if (!isFull) return error;
  const fix = "free some space, restart the server if it is shared, and launch the run again";
  return new StoreFullError(`The NATS server's disk is full, or at its storage limit; ${fix}`);
}

/** Repeats an operation through an outage. It must be safe to repeat, since a timeout may hide a success. */
export async function throughOutage<Result>(operation: () => Promise<Result>): Promise<Result> {
  const start = performance.now();
  for (;;) {
    try {
      return await operation();
    } catch (error) {
      const waitedSeconds = (performance.now() - start) / 1000;
      const awaitsPeers = isApiError(error, API.noPeers) && waitedSeconds < MAX_PEER_WAIT_SECONDS;
      if (!awaitsPeers && !isPassing(error)) throw explained(error);
      if (waitedSeconds > MAX_OUTAGE_SECONDS) {
        throw new OutageError(
          `The NATS server has not answered for ${MAX_OUTAGE_SECONDS} s; once it is back, launch the run again`,
        );
      }
      await sleep(RETRY_DELAY_MS, undefined, { ref: false });
    }
  }
}

export function connectionProblem(url: string, error: unknown): UserError {
  const code = error instanceof NatsError ? error.code : undefined;
  if (code === ErrorCode.AuthorizationViolation || code === ErrorCode.BadCreds) {
    return new UserError(`${url} refused the sign-in; pass --credentials with a current file of this server`);
  }
  const reason = (code === ErrorCode.ServerOptionNotAvailable ? "it offers no TLS" : messageOf(error)).split("\n")[0];
  const fix = /certificate/i.test(messageOf(error))
    ? "use a name that its certificate covers, and check --tls-ca and --tls-cert"
    : "check the address and the credentials";
  return new UserError(`Cannot connect to ${url} (${reason}); ${fix}`);
}

/** One line for whatever the server refused or failed to do. */
export function serverProblem(error: unknown): string {
  if (!(error instanceof NatsError)) return messageOf(error);
  if (error.isPermissionError()) {
    const { operation = "request", subject = "the server" } = error.permissionContext ?? {};
    return `These credentials do not permit this (${operation} to ${subject}); pass --credentials of a role that may`;
  }
  if (error.isAuthError() || error.code === ErrorCode.ConnectionClosed) {
    return "The NATS server ended the connection; check that the credentials are still valid, then run the command again";
  }
  const fix = isApiError(error, API.noPeers, API.replicasNotSupported)
    ? "bring up more nodes, restart them if all are up, or lower HARNESS2_REPLICAS"
    : "see its log, then run the command again";
  return `The NATS server failed a request (${error.api_error?.description ?? error.message}); ${fix}`;
}
