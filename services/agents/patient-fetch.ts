import { Agent, fetch as undiciFetch } from "undici";

const MAX_RESPONSE_BYTES = 32 * 2 ** 20;

// Node's own fetch gives up after 300 s of silence, and a model may think for longer. The call's deadline rules.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_RESPONSE_BYTES });
export const patientFetch = ((url: string, init: object) =>
  undiciFetch(url, { ...init, dispatcher })) as typeof globalThis.fetch;
