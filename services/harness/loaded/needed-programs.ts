// The programs and scripts without which a hook or an MCP server cannot work.
import { posix } from "node:path";
import { PROGRAM } from "../layouts/named-files.ts";
import { commandsIn } from "./shell-words.ts";

/** A script that looks before it leaps, or that is too involved to be read this way. */
const GUARDED =
  /(?:^|[\s;&|(])(?:if|for|case|while|test|which|type|hash|command -v|\[\[?)\s|\|\|\s*(?:true|:|exit 0|echo)|<<|\(\)/;
const INTERPRETER = /^(?:python[\d.]*|node|bun|deno|tsx|ts-node|npx|uv|poetry|(?:ba|z|da)?sh|ruby|perl|php|source|\.)$/;
const TOP = /^(?:\$\{?(?:(?:CLAUDE|GEMINI)_PROJECT_DIR|GEMINI_CWD|PWD)(?::-[^}]*)?\}?)(?=\/|$)/;
const PLUGIN_TOP = /^\$\{?CLAUDE_PLUGIN_ROOT(?::-[^}]*)?\}?(?=\/|$)/;
const HOME = /^\$\{?HOME\}?(?=\/)/;

export interface Needed {
  /** `project`: a path from the project's top. `machine`: a name on PATH, or a path from `/` or `~/`. */
  place: "project" | "machine";
  path: string;
  /** It is started by itself, and not handed to an interpreter. */
  isProgram?: boolean;
}

/** What cannot be told for sure is left out, so that no working harness is refused. */
export function neededByScript(script: string, plugin = "."): Needed[] {
  if (GUARDED.test(script)) return [];
  let folder: string | undefined = ".";
  return commandsIn(script.replace(/\$\((?:git rev-parse --show-toplevel|pwd)\)/g, "$PWD")).flatMap((words) => {
    if (words[0] !== "cd") return neededByCommand(words, plugin, folder);
    const target = placed(words[1] ?? "~/", plugin, folder);
    folder = target?.place === "project" ? target.path : undefined;
    return [];
  });
}

/** `folder` is where it starts, if that is known to be in the project. */
export function neededByCommand(
  [program = "", ...args]: string[],
  plugin: string,
  folder: string | undefined,
): Needed[] {
  const own = program.includes("/")
    ? placed(program, plugin, folder)
    : /^\w[\w.+-]*$/.test(program) && { place: "machine" as const, path: program };
  // After an option that is followed by a value, such as `-c` or `--directory`, a name may mean anything.
  const script =
    args.find((word) => !/^(?:run|python[\d.]*|tsx|-[uy]|--script|--quiet|--no-project)$/.test(word)) ?? "";
  const isScript = INTERPRETER.test(posix.basename(program)) && PROGRAM.test(script) && !script.startsWith("-");
  return [own ? { ...own, isProgram: true } : [], (isScript && placed(script, plugin, folder)) || []].flat();
}

/** The program that a script's first line asks for. */
export function interpreterOf(text: string): Needed[] {
  const [, path] = /^#![ \t]*(?:\S*\/env[ \t]+(?:-S[ \t]+)?)?([\w/][\w./+-]*)(?=\s)/.exec(text) ?? [];
  return path ? [{ place: "machine", path }] : [];
}

function placed(word: string, plugin: string, folder: string | undefined): Needed | undefined {
  const start = TOP.test(word) || PLUGIN_TOP.test(word) ? "." : folder;
  const path = word
    .replace(TOP, ".")
    .replace(PLUGIN_TOP, () => plugin)
    .replace(HOME, "~");
  if (/[$*?{`]/.test(path)) return undefined;
  if (/^~?\//.test(path)) return { place: "machine", path };
  return start === undefined ? undefined : { place: "project", path: posix.join(start, path) };
}
