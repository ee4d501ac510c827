import { createRequire } from "node:module";
import { z } from "zod";
import { briefly } from "./problems.ts";
import { isScript, PROJECT_FOLDER } from "./surface.ts";
import type { Texts } from "./texts.ts";

const PARSER_TIMEOUT_MS = 30_000;

type Script = [path: string, source: string];
const SyntaxErrors = z.array(z.string().nullable());

/**
 * A parser reads scripts as JSON on stdin and prints an error or null for each. It has a process of its own,
 * since a script can be written to stall or crash it.
 */
interface Language {
  name: string;
  extension: RegExp;
  interpreter: RegExp;
  program: string;
  parserArguments(): string[];
}

/** Compiling the tree also finds a stray `return` or `break`. Nothing that is compiled is run. */
const PYTHON_PARSER = `
import ast, json, sys

def error_in(source):
    try:
        compile(ast.parse(source), "script", "exec")
    except SyntaxError as error:
        return "line %s: %s" % (error.lineno, error.msg[:200])
    except (ValueError, RecursionError, MemoryError):
        return "too deeply nested or too large to parse"

json.dump([error_in(source) for _, source in json.loads(sys.stdin.buffer.read())], sys.stdout)
`;

/** Node runs a plain .js file as whichever kind it parses as. */
const JAVASCRIPT_PARSER = `
const { parse } = require(process.argv[1]);

function errorAs(sourceType, source) {
  try {
    parse(source, { ecmaVersion: "latest", sourceType });
    return null;
  } catch (error) {
    return error.message;
  }
}

function errorIn([path, source]) {
  if (path.endsWith(".cjs")) return errorAs("commonjs", source);
  const error = errorAs("module", source);
  return error && (path.endsWith(".mjs") || errorAs("commonjs", source)) ? error : null;
}

require("node:stream/consumers").json(process.stdin).then((scripts) => console.log(JSON.stringify(scripts.map(errorIn))));
`;

const LANGUAGES: Language[] = [
  {
    name: "Python",
    extension: /\.py$/,
    interpreter: /\bpython[\d.]*\b/,
    program: "python3",
    parserArguments: () => ["-I", "-S", "-W", "ignore", "-c", PYTHON_PARSER],
  },
  {
    name: "JavaScript",
    extension: /\.[cm]?js$/,
    interpreter: /\bnode\b/,
    program: process.execPath,
    parserArguments: () => ["-e", JAVASCRIPT_PARSER, createRequire(import.meta.url).resolve("acorn")],
  },
];

/**
 * Parses every Python and JavaScript script among the texts.
 * A machine that lacks a language refuses only the scripts in it that differ from `start`.
 */
export async function syntaxProblems(texts: Texts, start: Texts): Promise<string[]> {
  const problems = await Promise.all(LANGUAGES.map((language) => problemsIn(language, texts, start)));
  return problems.flat();
}

async function problemsIn(language: Language, texts: Texts, start: Texts): Promise<string[]> {
  const scripts = [...texts].filter((file) => isScriptIn(language, file));
  if (scripts.length === 0) return [];
  const { execa } = await import("execa");
  const parser = await execa(language.program, language.parserArguments(), {
    input: JSON.stringify(scripts),
    env: { PATH: process.env.PATH },
    extendEnv: false,
    timeout: PARSER_TIMEOUT_MS,
    killSignal: "SIGKILL",
    reject: false,
  });
  if (parser.timedOut || parser.isTerminated) {
    return [`the ${language.name} scripts are too large or too deeply nested to parse; simplify them`];
  }
  if (parser.failed) {
    const cause = `${language.name} ${parser.code === "ENOENT" ? "is not installed" : "does not start"}`;
    return scripts
      .filter(([path, source]) => start.get(path) !== source)
      .map(([path]) => `${path}: cannot be checked, since ${cause}; write it in another language`);
  }
  const errors = SyntaxErrors.parse(JSON.parse(parser.stdout));
  return scripts.flatMap(([path], index) => {
    const error = errors[index];
    return error ? [`${path}: is not valid ${language.name} (${briefly(error)}); correct it`] : [];
  });
}

/** A script with no extension is known by its `#!` line. */
function isScriptIn({ extension, interpreter }: Language, [path, source]: Script): boolean {
  if (!isScript(path) && !path.startsWith(PROJECT_FOLDER)) return false;
  return /\.[^/]*$/.test(path) ? extension.test(path) : interpreter.test(/^#!.{0,200}/.exec(source)?.[0] ?? "");
}
