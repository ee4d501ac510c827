import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { admit } from "../../services/harness/admission.ts";
import { assertProblems, folderWith, inMemory, RULES } from "./folders.ts";

const hasPython = spawnSync("python3", ["--version"]).status === 0;
if (!hasPython) console.warn("python3 is missing: the tests of Python admission need it");
const pythonTest = hasPython || process.env.CI === "true" ? test : test.skip;

pythonTest("Python is parsed and never run", async () => {
  const trace = join(folderWith({}), "ran");
  const { problems } = await admit(
    folderWith({
      "scripts/good.py": `# -*- coding: utf-8 -*-\nopen(${JSON.stringify(trace)}, "w").write("é\\d")\n`,
      "scripts/broken.py": "x = 1\ndef f(:\n",
      "scripts/stray": "#!/usr/bin/env python3\nreturn 1\n",
      "scripts/deep.py": `x = ${"-".repeat(100_000)}1\n`,
    }),
    RULES,
  );
  assertProblems(
    problems,
    /^scripts\/broken.py: is not valid Python \(line 2/,
    /^scripts\/stray: is not valid Python \(line 2/,
    /^scripts\/deep.py: is not valid Python/,
  );
  assert.not(existsSync(trace));
});

pythonTest("a repair that leaves a broken script as it was is rejected again", async () => {
  const rejected = { "scripts/broken.py": "def f(:\n", "scripts/broken.js": "(" };
  const { problems } = await admit(folderWith(rejected), RULES, inMemory(rejected));
  assertProblems(problems, /not valid Python/, /not valid JavaScript/);
});

test("without python3 only new and changed Python is refused", async () => {
  const start = { "scripts/same.py": "x = 1\n", "scripts/changed.py": "x = 1\n" };
  const directory = folderWith({ ...start, "scripts/changed.py": "x = 2\n", "scripts/new.py": "" });
  const { PATH } = process.env;
  process.env.PATH = folderWith({});
  try {
    const { problems } = await admit(directory, RULES, inMemory(start));
    assertProblems(problems, /^scripts\/changed.py: .*Python is not installed/, /^scripts\/new.py: /);
  } finally {
    process.env.PATH = PATH;
  }
});

test.run();
