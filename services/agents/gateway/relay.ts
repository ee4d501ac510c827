import type { IncomingHttpHeaders } from "node:http";
import type { Environment } from "../../base/environment.ts";
import type { Tokens } from "../../base/rates.ts";
import type { Endpoint } from "../builtin/endpoint.ts";
import type { CallClock } from "../call-clock.ts";
import { patientFetch } from "../patient-fetch.ts";
import { connectionFaultOf, type RequestFault, refusalOf, stallFault } from "../provider-fault.ts";
import { AnswerReader, complaintIn } from "./answer.ts";
import { maskKey } from "./key-mask.ts";
import type { ApiRoute, Body } from "./request.ts";

/** The headers that say how to read a body or which cache holds it. Others could choose an account or another host. */
const PASSED_TO_PROVIDER = [
  /^(?:accept|user-agent|originator|(?:x-)?(?:session|thread)[-_](?:id|affinity)|x-client-request-id)$/,
  /^(?:anthropic-(?:version|beta)|x-app|x-claude-code-.+)$/,
  /^(?:openai-beta|x-codex-.+|x-openai-(?:subagent|internal-codex-.+))$/,
];
const PASSED_TO_AGENT = [
  /^(?:content-type|retry-after(?:-ms)?|x-should-retry|(?:x-)?request-id)$/,
  /^(?:x-codex-turn-state|x-reasoning-included)$/,
];

export interface Exchange {
  route: ApiRoute;
  headers: IncomingHttpHeaders;
  body: Body;
  /** Fires when the agent hangs up or the call is over. */
  signal: AbortSignal;
}

/** What the agent is sent. */
export interface Reply {
  status: number;
  headers: Record<string, string>;
  text: string;
}

/** Has neither a reply nor a fault when the agent hung up or the call ended first. */
export interface Relayed {
  reply?: Reply;
  tokens?: Tokens | undefined;
  isTruncated?: boolean;
  fault?: RequestFault | undefined;
}

export interface Upstream {
  endpoint: Endpoint;
  environment: Environment;
  clock: CallClock;
}

/**
 * Sends a request on with the real key, and reads the whole answer. The agent sees nothing meanwhile, so it never acts
 * on half an answer, and a request that fails at any point can be sent again unnoticed.
 */
export async function relay(exchange: Exchange, upstream: Upstream): Promise<Relayed> {
  const { clock } = upstream;
  const watch = clock.watchRequest();
  const signal = AbortSignal.any([exchange.signal, watch.signal]);
  const broken = (error: unknown) => {
    if (watch.hasStalled) return stallFault(clock.silence);
    return signal.aborted ? undefined : connectionFaultOf(error);
  };
  const relayed: Relayed = await send({ ...exchange, signal }, upstream)
    .then((answer) => receive(answer, exchange.route, upstream.endpoint, { heard: watch.heard, broken }))
    .catch((error: unknown) => ({ fault: broken(error) }));
  watch.end(relayed.fault ? "failed" : "answered");
  return relayed;
}

function send({ route, headers, body, signal }: Exchange, { endpoint, environment }: Upstream): Promise<Response> {
  return patientFetch(environment)(`${endpoint.baseUrl}${route.target}`, {
    method: "POST",
    headers: {
      ...only(PASSED_TO_PROVIDER, Object.entries(headers)),
      "content-type": "application/json",
      ...signIn(endpoint),
    },
    body: JSON.stringify(body),
    // Following a redirect would hand the key to another host.
    redirect: "manual",
    signal,
  });
}

interface Listener {
  heard(): void;
  broken(error: unknown): RequestFault | undefined;
}

async function receive(answer: Response, route: ApiRoute, { key }: Endpoint, listener: Listener): Promise<Relayed> {
  const { status } = answer;
  const masked = [...answer.headers].map(([name, value]): [string, string] => [name, maskKey(value, key)]);
  const headers = only(PASSED_TO_AGENT, masked);
  listener.heard();
  if (!answer.ok || !answer.body) {
    const text = maskKey(await answer.text(), key);
    const refusal = { statusCode: status, message: complaintIn(text), responseBody: text, responseHeaders: headers };
    return { reply: { status, headers, text }, fault: refusalOf(refusal) };
  }
  const reader = new AnswerReader(route.format, /event-stream/i.test(headers["content-type"] ?? ""));
  try {
    for await (const chunk of answer.body) {
      listener.heard();
      reader.add(chunk);
      if (reader.isOver) break;
    }
  } catch (error) {
    if (!reader.isWhole && !reader.fault) return { fault: listener.broken(error) };
  }
  reader.end();
  const { tokens, isTruncated, isWhole, fault, text } = reader;
  if (!isWhole && !fault) return { fault: connectionFaultOf(new Error("it has no proper end")) };
  return { reply: { status, headers, text: maskKey(text, key) }, tokens, isTruncated, fault };
}

/** In a shape that every provider's client can read. */
export function errorReply(status: number, message: string): Reply {
  const error = { type: "gateway_error", code: status, message: `harness2 gateway: ${message}` };
  return { status, headers: { "content-type": "application/json" }, text: JSON.stringify({ type: "error", error }) };
}

function signIn({ provider, key }: Endpoint): Record<string, string> {
  if (!key) return {};
  if (provider === "anthropic") return { "x-api-key": key.value };
  if (provider === "google" || provider === "vertex") return { "x-goog-api-key": key.value };
  if (provider === "azure") return { "api-key": key.value };
  return { authorization: `Bearer ${key.value}` };
}

function only(patterns: RegExp[], headers: [string, unknown][]): Record<string, string> {
  const passed = headers.filter(([name]) => patterns.some((pattern) => pattern.test(name)));
  return Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));
}
