// The program's account of its own work. It is no part of a run: that is the event log.
// Only the command line starts it, so a program that uses the client library stays silent.
import type { Environment } from "./environment.ts";
import { Secrets } from "./secrets/secrets.ts";
import { messageOf } from "./user-error.ts";

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** What a line is about. Never an agent's text, a prompt or a grade. The three names left out are the line's own. */
export type LogFields = Record<string, string | number | boolean | null | undefined> & {
  [Name in "level" | "time" | "msg"]?: never;
};

type LineLevel = Exclude<LogLevel, "silent">;

/** Is given each line with its secrets already masked. */
export type LogWriter = (level: LineLevel | "fatal", message: string, fields: LogFields) => void;

/** Found by its place in an address, so that one too short for `Secrets`, or in no variable, is masked too. */
const SIGN_IN = /(?<=:\/\/|:)[^\s/]{1,512}(?=@)/g;

let output: { level: LogLevel; write: LogWriter } | undefined;
const variables: Environment = {};
const secretNames = new Set<string | undefined>();
let secrets: Secrets | undefined;

export function startLogging(level: LogLevel, write: LogWriter): void {
  output = { level, write };
}

export function stopLogging(): void {
  output = undefined;
}

/** From now on, masks the secrets among these variables, and the values of the `named` ones whatever they are called. */
export function keepOutOfLog(environment: Environment, named: (string | undefined)[] = []): void {
  if (!output) return;
  Object.assign(variables, environment);
  for (const name of named) secretNames.add(name);
  secrets = undefined;
}

function masked(text: string): string {
  secrets ??= new Secrets(variables, [...secretNames]);
  return secrets.maskText(text).replace(SIGN_IN, "[secret]");
}

function write(level: LineLevel | "fatal", message: string, fields: LogFields): void {
  const safe = Object.entries(fields).map(([name, value]) => [name, typeof value === "string" ? masked(value) : value]);
  output?.write(level, masked(message), Object.fromEntries(safe));
}

const at =
  (level: LineLevel) =>
  (message: string, fields: LogFields = {}): void => {
    if (output && LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(output.level)) write(level, message, fields);
  };

export const logger = { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };

/** Says why the process ends. It is written at every level, since an exit code alone tells nobody what to mend. */
export function logFatal(message: string, fields: LogFields = {}): void {
  write("fatal", message, fields);
}

/** A `catch` handler for a failure that the work can go on without. */
export function logFailure(level: keyof typeof logger, message: string, fields: LogFields = {}) {
  return (error: unknown): undefined => void logger[level](message, { ...fields, error: messageOf(error) });
}
