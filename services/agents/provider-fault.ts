import type { Outage } from "../../events/agent.ts";
import { MIN_SECRET_CHARS } from "../base/secrets/secrets.ts";
import { messageOf } from "../base/user-error.ts";
import type { Endpoint } from "./builtin/endpoint.ts";
import type { SilenceLimit } from "./call-clock.ts";
import { type Failure, failed } from "./ending.ts";

const CREDENTIALS_STATUSES = [401, 402, 403];
const RATE_LIMIT_STATUSES = [429, 503, 529];
const TRANSIENT_STATUSES = [408, 409];
/** A proxy gave up on a request that it had passed on. Cloudflare's other 52x say that it reached no server. */
const MAYBE_SERVED_STATUSES = [504, 520, 522, 524, 527];
/** Providers send these with status 400 or 429, but waiting does not mend them. */
const NEEDS_A_PERSON =
  /insufficient_quota|credit balance|billing_(?:error|hard_limit|not_active)|API usage limits|API.key.(?:not valid|invalid|expired)|PerDay/i;
const OUT_OF_QUOTA = /exceeded your current quota/i;
/** Anthropic's rate limit advises to "reduce the prompt length or the maximum tokens", and waiting mends it. */
const TOO_LONG =
  /context.(?:length|window|size|limit)|(?:prompt|input) is too long|prompt length(?! or the maximum tokens)|input token count.*exceeds|request.too.large/i;
const OUTPUT_LIMIT =
  /max_?(?:completion|output|new)?_?tokens|maximum tokens|output tokens|in the (?:completion|output)/i;
const TOO_HIGH = /too (?:large|high|big)|exceed|above|at most|maximum|range|less than|<=| > /i;
const NEVER_SENT = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|CONNECT_TIMEOUT|CERT|SSL|bad port/;
/** A route or TLS can also fail on a connection that has carried the request. */
const BROKE_LATER = /\bterminated\b|\bread E(?:HOST|NET)UNREACH|BAD_RECORD_MAC/;
const MAX_CAUSES = 5;

/** Why a request to a model failed. */
export interface RequestFault {
  kind: "credentials" | "rate-limit" | "transient" | "too-long" | "refused";
  message: string;
  /** The model may have worked on it, at a cost that was never reported. */
  maybeBilled: boolean;
  retryAfterSeconds?: number;
  outage?: Outage;
}

interface Refusal {
  statusCode?: number;
  message: string;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
}

export function endingOf(
  { kind, message, retryAfterSeconds, outage }: RequestFault,
  { provider, name, key, aws }: Endpoint,
): Failure {
  const model = `${provider}/${name}`;
  const said = [key, ...(aws?.secrets ?? [])].reduce(
    (text, secret) =>
      secret && secret.value.length >= MIN_SECRET_CHARS ? text.replaceAll(secret.value, `$${secret.variable}`) : text,
    message,
  );
  if (kind === "credentials") {
    const variables = key?.variable ?? aws?.secrets.map(({ variable }) => variable).join(", ");
    const fix = variables ? `check ${variables} and the account's credit` : "sign in, or name a key with apiKeyEnv";
    return failed(kind, `${model} refused access: ${fix} (${said})`);
  }
  if (kind !== "rate-limit") return { ...failed("error", `${model}: ${said}`), ...(outage && { outage }) };
  return {
    ...failed(kind, `${model} is busy: ${said}`),
    outage: "certain",
    ...(retryAfterSeconds !== undefined && { retryAfterSeconds }),
  };
}

export function connectionFaultOf(error: unknown): RequestFault {
  const message = messageOf(error);
  const causes = causesOf(error);
  return NEVER_SENT.test(causes) && !BROKE_LATER.test(causes)
    ? { kind: "transient", message: `${message}; check baseUrl and the network`, maybeBilled: false, outage: "certain" }
    : {
        kind: "transient",
        message: `the answer was cut off or unreadable (${message})`,
        maybeBilled: true,
        outage: "likely",
      };
}

export function refusalOf({ statusCode = 0, message, responseBody = "", responseHeaders }: Refusal): RequestFault {
  const retryAfterSeconds = retryAfterOf(responseHeaders ?? {}, responseBody);
  // Gemini words a limit per minute as OpenAI words an empty account, but adds how long to wait.
  const outOfQuota = OUT_OF_QUOTA.test(responseBody) && retryAfterSeconds === undefined;
  const kind = outOfQuota ? "credentials" : kindOf(statusCode, responseBody);
  const maybeBilled = MAYBE_SERVED_STATUSES.includes(statusCode);
  const fix = statusCode === 404 ? "; check the model's name and baseUrl" : "";
  const mayPass = kind === "rate-limit" || kind === "transient";
  const outage = statusCode === 500 && kind === "transient" ? "suspected" : maybeBilled ? "likely" : "certain";
  const said = `HTTP ${statusCode}: ${message}${fix}`;
  return { kind, message: said, maybeBilled, retryAfterSeconds, ...(mayPass && { outage }) };
}

/** The limit that the request set on its answer is above the model's own, or above what the context has left. */
export function isOverOutputLimit({ kind, message }: RequestFault): boolean {
  return (kind === "refused" || kind === "too-long") && OUTPUT_LIMIT.test(message) && TOO_HIGH.test(message);
}

function kindOf(status: number, body: string): RequestFault["kind"] {
  if (CREDENTIALS_STATUSES.includes(status) || NEEDS_A_PERSON.test(body)) return "credentials";
  // Before the rate limits: OpenAI sends 429 for one request that is larger than a whole minute's allowance.
  if (status === 413 || TOO_LONG.test(body)) return "too-long";
  if (RATE_LIMIT_STATUSES.includes(status) || body.includes("overloaded_error")) return "rate-limit";
  return status >= 500 || TRANSIENT_STATUSES.includes(status) ? "transient" : "refused";
}

function retryAfterOf(headers: Record<string, string>, body: string): number | undefined {
  const stated = headers["retry-after"] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  if (!stated) return undefined;
  const seconds = Number.isNaN(Number(stated)) ? (Date.parse(stated) - Date.now()) / 1000 : Number(stated);
  return Number.isFinite(seconds) ? Math.max(0, seconds) : undefined;
}

export function causesOf(error: unknown, depth = MAX_CAUSES): string {
  if (!(error instanceof Error) || depth === 0) return "";
  return `${"code" in error ? error.code : ""} ${error.message} ${causesOf(error.cause, depth - 1)}`;
}

export function stallFault({ seconds, setting }: SilenceLimit): RequestFault {
  const message = `it sent nothing for ${seconds} s; if the model thinks that long in silence, raise ${setting}`;
  return { kind: "transient", message, maybeBilled: true, outage: "likely" };
}
