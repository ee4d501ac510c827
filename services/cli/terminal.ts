// All that the commands write goes through here, so that no task name or model reply can steer a terminal.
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

export function jsonText(value: unknown, indent = 0): string {
  const escaped = (character: string) => (character === "\n" ? "\n" : `\\u${codeOf(character).padStart(4, "0")}`);
  return JSON.stringify(value, null, indent).replace(STEERING, escaped);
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

/** A remark, on stderr. */
export function note(line: string): void {
  writeNote(inert(line));
}

/** Lets live progress keep remarks above itself. With no argument they go straight to stderr again. */
export function divertNotes(write = toStderr): void {
  writeNote = write;
}

export function complain(line: string): void {
  note(/^\s/.test(line) ? line : `harness2: ${line}`);
}

/** A reader may go away, as `head` or a closed terminal does, without ending a run. */
export function outliveReaders(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE" || error.code === "EIO") return;
    complain(`stdout: ${error.message}; send it elsewhere`);
    process.once("exit", () => {
      process.exitCode ||= EXIT.badInput;
    });
  });
}
