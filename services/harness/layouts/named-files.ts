// The files that one file of a harness names. Each name is a guess, which counts only if the project has such a file.
import { posix } from "node:path";
import { readFrontMatter } from "../front-matter.ts";
import { settingsValue } from "./settings-files.ts";

export const PROGRAM = /\.(?:py|[cm]?[jt]s|sh|bash|zsh|rb|pl|php|cmd|ps1)$/;
const SETTINGS =
  /(?:^|\/)(?:(?:settings(?:\.local)?|hooks|plugin|marketplace|\.mcp|\.lsp|opencode)\.jsonc?|[^/]+\.toml)$/;
const GEMINI_COMMAND = /^\.gemini\/commands\/.*\.toml$/;
/** Keys whose values are run or loaded. A path in a permission is one to keep the agent away from. */
const LOADING_KEY = /^(?:command|args|plugin|model_instructions_file|config_file|discoveryCommand|callCommand)$/;
const CODE = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))|`[^`\n]+`/gm;
const IMPORT = /(?<=^|[\s*_>])@((?:\\ |[^\s\\#])+)/g;
/** The look back tries a run of marks once, and not from each of them. */
const CLOSING_MARKS = /(?<![.,;:!?)*_])[.,;:!?)*_]+$/;
const PATH = /[\p{L}\p{N}_.@~/-]+/gu;
const HOME = /\$\{?HOME\}?["']?\//g;
/** Where a server or a hook is started. */
const WORKING_FOLDER = /(?:\bcd|\bcwd|--directory|--project|--prefix)["',:=\s]+([^\s"',;&]+)/g;
/** All ways to say "the project's top" or "this plugin's folder", and what a shell puts around them. */
const TOP = /(?:\$\{?\w+(?::-[^}]*)?\}?|\$\(git rev-parse --show-toplevel\)|\{env:\w+\}|file:\/)["']?\//g;
const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+(?![ \t])\.?([\w.]*)[ \t]+)?import[ \t]+([\w., ]+)/gm;
const OF_A_SKILL = /(?:^|\/)skills?\//;
const MODULE_ENDINGS = ["", ".js", ".ts", ".mjs", ".cjs", ".json", "/index.js", "/index.ts"];

/**
 * `imported`: the agent puts its text before the model. `run`: a hook, a server or a command needs it.
 * `needed`: a program loads it. `mentioned`: text tells the model of it.
 */
export type Naming = "imported" | "run" | "needed" | "mentioned";
export type Named = [path: string, naming: Naming];

/** What the text imports with `@`, from the project's top. */
export function importsIn(place: string, text: string): string[] {
  return [...text.replace(CODE, "").matchAll(IMPORT)].flatMap(([, name = ""]) => {
    const path = name.replaceAll("\\ ", " ").replace(CLOSING_MARKS, "");
    if (/^[/~]/.test(path)) return /\.\w+$/.test(path) ? [path] : [];
    return [posix.join(posix.dirname(place), path)];
  });
}

/** `tops` are the project's top and its plugins' folders. */
export function namedIn(place: string, text: string, tops: string[]): Named[] {
  const started = SETTINGS.test(place) ? [...text.replace(TOP, "").matchAll(WORKING_FOLDER)] : [];
  const folders = new Set([posix.dirname(place), ...tops, ...started.map(([, folder = ""]) => folder)]);
  const from = (paths: string[], naming: Naming) =>
    paths
      .flatMap((path) => {
        // A solver's machine may lack a program that lies elsewhere, so the user is told of it.
        if (/^[/~]/.test(path)) return naming === "run" && PROGRAM.test(path) ? [path] : [];
        return [...folders].map((folder) => posix.join(folder, path)).filter((found) => !/^(?:\/|\.\.)/.test(found));
      })
      .map((path): Named => [path, naming]);
  if (/\.(?:mdc?|txt)$/i.test(place)) {
    const shell = [...text.matchAll(/!`([^`\n]+)`/g)].map(([, command = ""]) => command);
    return [
      ...importsIn(place, text).map((path): Named => [path, "imported"]),
      // In a slash command or a skill, the path starts at the top.
      ...(/(?:^|\/)commands?\//.test(place) || OF_A_SKILL.test(place) ? from(importsIn("top", text), "imported") : []),
      ...from(loadedValues(readFrontMatter(text).fields).flatMap(pathsIn), "run"),
      ...from(
        shell.flatMap(pathsIn).filter((path) => PROGRAM.test(path)),
        "run",
      ),
      ...from(
        pathsIn(text).filter((path) => /\.\w+$/.test(path)),
        "mentioned",
      ),
    ];
  }
  if (GEMINI_COMMAND.test(place)) {
    const within = (mark: RegExp) => [...text.matchAll(mark)].map(([, inner = ""]) => inner.trim());
    const programs = within(/!\{([^\n]+)\}/g)
      .flatMap(pathsIn)
      .filter((path) => PROGRAM.test(path));
    return [...from(within(/@\{([^{}\n]+)\}/g), "imported"), ...from(programs, "run")];
  }
  if (SETTINGS.test(place)) {
    const inserted = [...text.matchAll(/\{file:([^}]+)\}/g)].map(([, path = ""]) => path);
    const values = loadedValues(settingsValue(place, text));
    const modules = [...values.join(" ").matchAll(/\s-m\s+([\w.]+)/g)].map(([, module = ""]) => module);
    return [
      ...from([...values.flatMap(pathsIn), ...modules.flatMap(pythonFiles)], "run"),
      ...from(inserted, "imported"),
    ];
  }
  if (!PROGRAM.test(place) && !text.startsWith("#!")) return [];
  const modules = [...text.matchAll(PYTHON_IMPORT)].flatMap(([, parent, names = ""]) =>
    [parent ?? "", ...names.split(",").map((name) => `${parent ?? ""}.${name.trim().split(" ")[0]}`)].flatMap(
      pythonFiles,
    ),
  );
  const files = pathsIn(text).flatMap((path) => {
    if (/^\.\.?\/./.test(path)) return MODULE_ENDINGS.map((ending) => path + ending);
    // A hook or a server may read any file. A skill's program works on the task's, whatever it calls them.
    return PROGRAM.test(path) || (/\w\.\w+$/.test(path) && !OF_A_SKILL.test(place)) ? [path.replace(/^\//, "")] : [];
  });
  return from([...files, ...(place.endsWith(".py") ? modules : [])], "needed");
}

function pythonFiles(module: string): string[] {
  const path = module.split(".").filter(Boolean).join("/");
  return path ? [`${path}.py`, `${path}/__init__.py`, `${path}/__main__.py`] : [];
}

/** Words, and whole quoted strings, since a path may hold a space. */
function pathsIn(text: string): string[] {
  const bare = text.replace(HOME, "~/").replace(TOP, "");
  const quoted = [...bare.matchAll(/["']([^"'\n]{1,200}\.\w+)["']/g)].map(([, path = ""]) => path);
  const words = (bare.match(PATH) ?? []).map((word) => word.replace(/^@/, "").replace(/(?<=\w)\.$/, ""));
  return [...new Set([...words, ...quoted, ...(/^[^\n]{1,200}\.\w+$/.test(bare) ? [bare] : [])])];
}

function loadedValues(value: unknown, isLoaded = false): string[] {
  if (typeof value === "string") return isLoaded ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => loadedValues(item, isLoaded));
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => loadedValues(item, LOADING_KEY.test(key)));
}
