// The program's account of its own work, on stderr. It is no part of a run: that is the event log.
import { createRequire } from "node:module";
import type { Logger } from "pino";
import { messageOf } from "./user-error.ts";

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** What a line is about. Never an agent's text, a prompt or a grade. */
export type LogFields = Record<string, string | number | boolean | null | undefined>;

let writer: Logger | undefined;

/** Until this is called nothing is written, and pino is not loaded. */
export function startLogging(level: LogLevel): void {
  const pino: typeof import("pino") = createRequire(import.meta.url)("pino");
  writer = pino({ level }, process.stderr);
}

const at =
  (level: Exclude<LogLevel, "silent">) =>
  (message: string, fields: LogFields = {}): void =>
    writer?.[level](fields, message);

export const logger = { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };

/** A `catch` handler for a failure that the work can go on without. */
export function logFailure(level: keyof typeof logger, message: string, fields: LogFields = {}) {
  return (error: unknown): undefined => void logger[level](message, { ...fields, error: messageOf(error) });
}
