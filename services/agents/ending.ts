import { stripVTControlCharacters } from "node:util";
import { NO_SPEND } from "../../events/agent.ts";
import type { AgentResult, Ending } from "./agent.ts";

const MAX_MESSAGE_CHARS = 1_000;
/** Node fires a timer that is longer than this at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export type Failure = Extract<Ending, { kind: "failed" }>;

/** The message often quotes a program or a server, so it is made one short line that is safe in a terminal. */
export function failed(failure: Failure["failure"], message: string): Failure {
  const line = stripVTControlCharacters(message).replace(/[\s\p{Cc}]+/gu, " ");
  return { kind: "failed", failure, message: line.trim().slice(0, MAX_MESSAGE_CHARS) };
}

export const INTERRUPTED = failed("interrupted", "the call was stopped from outside");
export const OUT_OF_TIME: Ending = { kind: "stopped", limit: "timeoutSeconds" };

/** The result of a call that ended before any model was asked. */
export function unpaid(ending: Ending): AgentResult {
  return { ending, reply: "", spend: NO_SPEND };
}

export function timerMs(seconds: number): number {
  return Math.min(Math.ceil(seconds * 1000), MAX_TIMER_MS);
}
