import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { suite, type Test } from "uvu";

/** Where a program is on PATH, if it is there. */
export function findProgram(program: string): string | undefined {
  return spawnSync("/bin/sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).stdout.trim() || undefined;
}

/** A program of the tests' own, by its path from tests/, as the runner compiled it. */
export function compiledProgram(name: string): string {
  return fileURLToPath(import.meta.resolve(`../${name}.js`));
}

/**
 * A suite for tests that need other programs: `const test = needs("python3")`, and `test.run()` at the end.
 * When one is missing the tests are skipped with a note, except in CI, where they fail.
 */
export function needs(...programs: string[]): Test {
  const missing = programs.filter((program) => !findProgram(program)).join(", ");
  return unlessMissing(suite(`with ${programs.join(", ")}`), missing);
}

/** The suite as it is if nothing is `missing`, and otherwise one that skips every test. In CI nothing may be missing. */
export function unlessMissing(test: Test, missing: string): Test {
  if (!missing) return test;
  if (process.env.CI === "true") throw new Error(`CI must install ${missing}: add it to .ci/run`);
  console.log(`Skipping the tests that need ${missing}, which is not on PATH`);
  const noHook = Object.assign(() => {}, { each: () => {} });
  return Object.assign((name: string) => test.skip(name), test, { before: noHook, after: noHook });
}
