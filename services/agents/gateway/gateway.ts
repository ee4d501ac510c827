import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Spend } from "../../../events/agent.ts";
import { jsonIn } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import { isSameSecret } from "../../base/secrets/same-secret.ts";
import { UserError } from "../../base/user-error.ts";
import type { AgentCall, Ending } from "../agent.ts";
import type { Endpoint } from "../builtin/endpoint.ts";
import { Meter } from "./meter.ts";
import { openingIn } from "./opening.ts";
import { errorReply, type Reply } from "./relay.ts";
import { Body, forOwnModel, routeOf } from "./request.ts";

const MAX_REQUEST_BYTES = 32 * 2 ** 20;
const MAX_CONNECTIONS = 64;
const KEY_BYTES = 24;

/** A local proxy between one call and its model, so that the agent never holds the real key. */
export interface Gateway {
  port: number;
  /** Stands for the endpoint's `baseUrl`, and always ends in `/v1`. */
  baseUrl: string;
  /** A throwaway key that only this gateway accepts, until `close`. */
  key: string;
  /** Fires when the agent must stop: the call's time is up, it was stopped from outside, or `ending` says why. */
  signal: AbortSignal;
  /** Set once the turns or the money have run out, or the provider cannot serve the call. */
  ending(): Ending | undefined;
  /** The provider's last refusal that the agent was shown, unless a later request got past it. */
  refusal(): Ending | undefined;
  /** Whether the agent has sent it any request for the model. */
  wasAsked(): boolean;
  /** Final after `close`. */
  spend(): Spend;
  close(): Promise<void>;
}

export async function openGateway(call: AgentCall, endpoint: Endpoint): Promise<Gateway> {
  if (!endpoint.baseUrl) throw new UserError(`the gateway has no address for ${call.settings.model}: set baseUrl`);
  const key = `harness2-${randomBytes(KEY_BYTES).toString("hex")}`;
  const meter = new Meter(call, endpoint);
  // A project's settings may name another model, and an ACP agent may have no way to be told of ours.
  const pinsModel = call.project !== undefined || call.settings.kind === "acp";
  let wasAsked = false;

  async function serve(request: IncomingMessage, hangUp: AbortSignal): Promise<Reply> {
    if (!holdsKey(request, key)) return errorReply(401, "this is not the key that the call was given");
    const route = request.method === "POST" ? routeOf(request.url ?? "") : undefined;
    if (!route) return errorReply(404, "only requests to a model are passed on");
    const text = await readBody(request);
    if (text === undefined) return errorReply(413, `the request is larger than ${MAX_REQUEST_BYTES / 2 ** 20} MB`);
    const { data, error } = Body.safeParse(jsonIn(text));
    if (!data)
      return errorReply(400, `cannot meter ${error.issues[0]?.path.join(".") || "a body that is no JSON object"}`);
    wasAsked ||= !route.isFree;
    const opening = route.isFree ? undefined : openingIn(data);
    if (opening) call.noteOpening?.(opening);
    const asked = pinsModel ? forOwnModel(route, data, endpoint) : { route, body: data };
    return meter.pass({ ...asked, headers: request.headers, signal: AbortSignal.any([hangUp, meter.signal]) });
  }

  const server = createServer((request, response) => {
    const hangUp = new AbortController();
    response.once("close", () => hangUp.abort());
    serve(request, hangUp.signal).then(
      ({ status, headers, text }) => response.writeHead(status, headers).end(text),
      (error) => {
        logFailure(request.complete ? "warn" : "debug", "the gateway dropped a request", { task: call.task })(error);
        response.destroy();
      },
    );
  });
  server.maxConnections = MAX_CONNECTIONS;
  // A client that reuses a connection just as it is closed for idleness sees a failed request.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    baseUrl: `http://127.0.0.1:${port}/v1`,
    key,
    signal: meter.signal,
    ending: () => meter.stoppedBy,
    refusal: () => meter.refusal,
    wasAsked: () => wasAsked,
    spend: () => meter.spend,
    async close() {
      server.close().closeAllConnections();
      await meter.close();
    },
  };
}

function holdsKey({ headers }: IncomingMessage, key: string): boolean {
  const offered = [headers.authorization?.replace(/^bearer +/i, ""), headers["x-api-key"], headers["x-goog-api-key"]];
  return offered.some((value) => typeof value === "string" && isSameSecret(value, key));
}

/** Undefined when it is too large. The rest is still read, or the client would never see the refusal. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  return bytes > MAX_REQUEST_BYTES ? undefined : Buffer.concat(chunks).toString();
}
