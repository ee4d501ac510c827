import { APICallError, type FinishReason } from "ai";
import { messageOf } from "../../base/user-error.ts";
import { causesOf, connectionFaultOf, type RequestFault, refusalOf } from "../provider-fault.ts";

const SIGN_IN_FAILED = /default credentials|invalid_grant|invalid_rapt|reauth|ENOENT|private.key|client_email/i;

export function faultOfError(error: unknown): RequestFault {
  if (APICallError.isInstance(error))
    return (error.statusCode ?? 0) >= 300 ? refusalOf(error) : connectionFaultOf(error);
  return SIGN_IN_FAILED.test(causesOf(error))
    ? { kind: "credentials", message: messageOf(error), maybeBilled: false }
    : connectionFaultOf(error);
}

/** An answer can arrive with status 200, and with its usage, and still say that it failed. */
export function faultOfAnswer(reason: FinishReason, stated: string | undefined): RequestFault | undefined {
  if (reason === "content-filter") {
    return { kind: "refused", message: `the provider withheld the answer (${stated})`, maybeBilled: false };
  }
  // Some proxies give the finish reason "error", which the SDK reports as "other".
  if (reason !== "error" && stated !== "error") return undefined;
  return { kind: "transient", message: `the answer ended in an error (${stated})`, maybeBilled: false };
}

/**
 * Whether images may have caused the fault. Providers word that differently, so any refusal counts; some local servers
 * answer 5xx.
 */
export function mayBeOverImages({ kind, message }: RequestFault): boolean {
  if (kind === "refused") return message.startsWith("HTTP");
  return kind === "transient" && /image|multimodal|\bvision/i.test(message);
}

/** Many reasoning models refuse any temperature but their default. */
export function isOverTemperature({ kind, message }: RequestFault): boolean {
  return kind === "refused" && /temperature/i.test(message);
}
