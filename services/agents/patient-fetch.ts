import type { Environment } from "../base/environment.ts";
import { fetchIn } from "../base/network/fetch.ts";

/** A stream may spend 500 bytes on each token of an answer. */
export const MAX_RESPONSE_BYTES = 128 * 2 ** 20;

/** Node's own fetch gives up after 300 s of silence, and a model may think for longer. The call's deadline rules. */
export function patientFetch(environment: Environment): typeof fetch {
  return fetchIn(environment, { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_RESPONSE_BYTES });
}
