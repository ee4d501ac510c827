import { z } from "zod";
import { messageOf } from "../user-error.ts";
import { brief } from "./problems.ts";
import { isScript } from "./surface.ts";
import type { Texts } from "./texts.ts";

const PYTHON_TIMEOUT_MS = 30_000;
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

json.dump([error_in(source) for source in json.loads(sys.stdin.buffer.read())], sys.stdout)
`;
const PythonErrors = z.array(z.string().nullable());

type Script = [path: string, source: string];

/**
 * Parses every Python and JavaScript script, changed or not, because a repair starts from a rejected edit.
 * A machine that cannot parse Python refuses only what differs from `start`.
 */
export async function syntaxProblems(texts: Texts, start: Texts): Promise<string[]> {
  const scripts = [...texts].filter(([path]) => isScript(path));
  const python = scripts.filter((script) => isWrittenIn(script, /\.py$/, /\bpython[\d.]*\b/));
  const javaScript = scripts.filter((script) => isWrittenIn(script, /\.[cm]?js$/, /\bnode\b/));
  return [...(await pythonProblems(python, start)), ...(await javaScriptProblems(javaScript))];
}

function isWrittenIn([path, source]: Script, extension: RegExp, interpreter: RegExp): boolean {
  return path.includes(".") ? extension.test(path) : interpreter.test(/^#!.{0,200}/.exec(source)?.[0] ?? "");
}

async function pythonProblems(scripts: Script[], start: Texts): Promise<string[]> {
  if (scripts.length === 0) return [];
  const { execa } = await import("execa");
  const parser = await execa("python3", ["-I", "-S", "-W", "ignore", "-c", PYTHON_PARSER], {
    input: JSON.stringify(scripts.map(([, source]) => source)),
    env: { PATH: process.env.PATH },
    extendEnv: false,
    timeout: PYTHON_TIMEOUT_MS,
    killSignal: "SIGKILL",
    reject: false,
  });
  if (parser.failed) {
    const cause = parser.code === "ENOENT" ? "python3 is not installed" : "python3 failed or took too long";
    return scripts
      .filter(([path, source]) => start.get(path) !== source)
      .map(([path]) => `${path}: cannot be checked, since ${cause}; write it in JavaScript or shell`);
  }
  const errors = PythonErrors.parse(JSON.parse(parser.stdout));
  return scripts.flatMap(([path], index) => syntaxProblem(path, "Python", errors[index]));
}

async function javaScriptProblems(scripts: Script[]): Promise<string[]> {
  if (scripts.length === 0) return [];
  const { parse } = await import("acorn");
  const errorIn = (source: string, sourceType: "module" | "commonjs") => {
    try {
      parse(source, { ecmaVersion: "latest", sourceType });
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  return scripts.flatMap(([path, source]) => {
    const error = errorIn(source, path.endsWith(".cjs") ? "commonjs" : "module");
    // Node runs a plain .js file as whichever kind it parses as.
    const fitsCommonJs = error && !path.endsWith(".mjs") && !errorIn(source, "commonjs");
    return fitsCommonJs ? [] : syntaxProblem(path, "JavaScript", error);
  });
}

function syntaxProblem(path: string, language: string, error: string | null | undefined): string[] {
  return error ? [`${path}: is not valid ${language} (${brief(error)}); correct it`] : [];
}
