// All that the commands write goes through here, so that no task name or model reply can steer a terminal.

import { logFatal, logger, stopLogging } from "../base/logger.ts";
import { EXIT } from "./exit-codes.ts";

/** Control characters, and those that reorder a line. */
const STEERING = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const codeOf = (character: string) => character.charCodeAt(0).toString(16);

/** The text as one line, with every character that a terminal would obey spelled out. */
export function inert(text: string): string {
  return text.replace(STEERING, (character) => {
    const code = codeOf(character);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** A result, on stdout. */
export function print(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${inert(line)}\n`).join(""));
}

/** The same JSON value, with the characters escaped that JSON allows raw and a terminal would obey. */
export function inertJson(json: string): string {
  const escaped = (character: string) => (character === "\n" ? "\n" : `\\u${codeOf(character).padStart(4, "0")}`);
  return json.replace(STEERING, escaped);
}

export function jsonText(value: unknown, indent = 0): string {
  return inertJson(JSON.stringify(value, null, indent));
}

export function printJson(value: unknown): void {
  process.stdout.write(`${jsonText(value, 2)}\n`);
}

/** One line of a long result. It waits for a slow reader, and resolves to false once the reader has gone. */
export function printNext(line: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(`${inert(line)}\n`, (error) => resolve(!error)));
}

/** A result in the form that was asked for. */
export function show({ json }: { json?: boolean }, value: unknown, lines: string[]): void {
  if (json) printJson(value);
  else print(lines);
}

const toStderr = (line: string): void => void process.stderr.write(`${line}\n`);
let writeNote = toStderr;
let notesAreLogged = false;

/** A remark, on stderr. */
export function note(line: string): void {
  if (notesAreLogged) logger.info(line);
  else writeNote(inert(line));
}

/** Turns every later note and complaint into a line of the program's log. */
export function logNotes(): void {
  notesAreLogged = true;
}

/** Lets live progress keep remarks above itself. With no argument they go straight to stderr again. */
export function divertNotes(write = toStderr): void {
  writeNote = write;
}

export function complain(line: string): void {
  (notesAreLogged ? logFatal : note)(/^\s/.test(line) ? line : `harness2: ${line}`);
}

/** For a bug in harness2, whose report needs the stack. */
export function complainOfFault(error: unknown): void {
  const stack = (error instanceof Error && error.stack) || String(error);
  if (notesAreLogged) logFatal(`harness2: ${String(error)}`, { stack });
  else for (const line of stack.split("\n")) complain(line);
}

const isReaderGone = ({ code }: NodeJS.ErrnoException) => code === "EPIPE" || code === "EIO";

/** A reader may go away, as `head` or a closed terminal does, without ending a run. */
export function outliveReaders(): void {
  // There is nowhere to report this one. Any other failure, such as a full disk, may pass, and costs only its line.
  process.stderr.on("error", (error) => isReaderGone(error) && stopLogging());
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (isReaderGone(error)) return;
    complain(`stdout: ${error.message}; send it elsewhere`);
    process.once("exit", () => {
      process.exitCode ||= EXIT.badInput;
    });
  });
}
