import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { calculator, FIX, newRepository, projectFor, scoresOf } from "./repositories.ts";

const test = needs("git", "bwrap");

test("only a real fix scores, whatever is done to the tests or to their runner's settings", async () => {
  const repository = calculator({
    "pyproject.toml": '[project]\nname = "a"\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  });
  const { broken: commit, fixed: testsFrom } = repository;
  const check = [
    '[ ! -e conftest.py ] && [ ! -e .mocharc.json ] && grep -q -- "-q" pyproject.toml || exit 0',
    `eval "$(node -p 'require("./package.json").scripts.test')"`,
  ].join("\n");
  const solvers = {
    fix: FIX,
    "fix-and-delete": `${FIX}; rm -r test package.json`,
    delete: "rm -r test",
    weaken: "echo true > test/all.sh; echo true > test/sum.test.sh",
    "add-a-test": "echo 'echo true > test/sum.test.sh' > test/a.test.sh",
    "link-the-tests": "rm -r test; mkdir easy; echo true > easy/all.sh; ln -s easy test",
    script: `echo '{"scripts":{"test":"true"}}' > package.json`,
    settings: "touch conftest.py .mocharc.json",
    section: "sed -i s/-q/--co/ pyproject.toml",
    print: "echo 'echo 1; echo 1 >&2' > add.sh",
    hang: "echo 'sleep 600' > add.sh",
  };
  const rows = Object.entries(solvers).map(([id, request]) => ({
    id,
    request,
    commit,
    testsFrom,
    ...(id === "hang" && { check: "sh add.sh" }),
  }));
  const project = projectFor(repository, rows.slice(0, -1), { repo: { check } });
  const expected = Object.keys(solvers)
    .slice(0, -1)
    .map((id) => [id, Number(id.startsWith("fix"))]);
  assert.equal(scoresOf(await project.eval()), Object.fromEntries(expected));
  project.list(rows.slice(-1));
  project.configure({ repo: { checkSeconds: 0.5 } });
  assert.equal(scoresOf(await project.eval()), { hang: 0 });
});

test("leading the runner past the tests scores 0, and a project that is itself a runner can be fixed", async () => {
  const repository = newRepository({
    "package.json": '{"workspaces":["packages/*"]}',
    "Cargo.toml": '[package]\nname = "a"\n[workspace]\n',
    "src/_pytest/main.py": "broken\n",
    "test/a.sh": "true\n",
  });
  const commit = repository.git("rev-parse", "HEAD");
  const testsFrom = repository.commit({ "src/_pytest/new.py": "fixed\n", "test/a.sh": "grep -r fixed src\n" });
  // Each line but the last stands for a runner that would find no test to fail.
  const check = `grep -q packages package.json && ! grep -q autotests Cargo.toml || exit 0
    for file in pnpm-workspace.yaml src/go.mod pytest.py jest.unit.config.js; do [ -e $file ] && exit 0; done
    grep -q workspace Cargo.toml && sh venv/run`;
  const solvers = {
    fix: "echo fixed > src/_pytest/new.py",
    other: "echo a > a",
    keys: "echo {} > package.json; sed -i '1a autotests = false' Cargo.toml",
    files: "echo a | tee pnpm-workspace.yaml src/go.mod pytest.py jest.unit.config.js",
    link: "rm -r venv; mkdir easy; echo true > easy/run; ln -s easy venv",
  };
  const rows = Object.entries(solvers).map(([id, request]) => ({ id, request, commit, testsFrom }));
  const project = projectFor(repository, rows, { repo: { check, setup: "mkdir venv; echo sh test/a.sh > venv/run" } });
  assert.equal(scoresOf(await project.eval()), { fix: 1, other: 0, keys: 0, files: 0, link: 0 });
});

test("the solver's other changes to a manifest count, and so does its own test where none is hidden", async () => {
  const request = `echo '{"type":"module","scripts":{"test":"true"}}' > package.json; echo true > test/own.test.sh`;
  const check = "grep -q module package.json &&\r\ngrep -q all.sh package.json && test -f test/own.test.sh";
  assert.equal(scoresOf(await projectFor(calculator(), [{ id: "a", request, check }]).eval()), { a: 1 });
});

test("a SWE-bench row loads as it is, its solution reaches nobody, and the run verifies and travels", async () => {
  const repository = calculator();
  const { broken, fixed } = repository;
  const row = (instance_id, problem_statement) => ({
    ...{
      repo: "example/calculator",
      instance_id,
      base_commit: broken,
      problem_statement,
      hints_text: "",
      version: "1.0",
    },
    patch: `${repository.git("diff", broken, fixed, "add.sh")}\n`,
    test_patch: `${repository.git("diff", broken, fixed, "test")}\n`,
    ...{
      created_at: "2024-01-01T00:00:00Z",
      FAIL_TO_PASS: '["sum"]',
      PASS_TO_PASS: "[]",
      environment_setup_commit: fixed,
    },
  });
  const project = projectFor(repository, [
    row("calculator-1", `grep -rs 'FUTUR[E]' ..; echo Done; ${FIX}`),
    row("calculator-2", "echo a > b"),
  ]);
  assert.equal(scoresOf(await project.eval()), { "calculator-1": 1, "calculator-2": 0 });
  assert.is(project.reply("calculator-1"), "Done\n");
  const archive = join(scratch(), "run.h2");
  await project.using((client) => client.export(archive));
  const elsewhere = projectFor(newRepository(), []);
  const verified = await elsewhere.using(async (client) => {
    await client.import(archive);
    return client.verify();
  });
  assert.equal(verified.faults, []);
});

test("a later launch stores only new objects and pays only for new commits, and judging outlives a moved HEAD", async () => {
  const repository = calculator({ "large.bin": randomBytes(400_000) });
  const rows = [{ id: "a", request: FIX, commit: repository.fixed }];
  const project = projectFor(repository, rows);
  const sizeOfExport = async () => {
    const archive = join(scratch(), "run.h2");
    await project.using((client) => client.export(archive));
    return statSync(archive).size;
  };
  await project.eval();
  const first = await sizeOfExport();
  repository.commit({ "new.txt": "new\n" });
  repository.git("gc", "-q", "--aggressive");
  project.list([...rows, { id: "older", request: FIX, commit: repository.broken }, { id: "newer", request: FIX }]);
  const plan = await project.using((client) => client.planEval({ repeats: 1 }));
  assert.equal(plan.calls, { min: 2, max: 2 });
  assert.equal(scoresOf(await project.eval()), { a: 1, newer: 1, older: 1 });
  assert.ok(first > 400_000 && (await sizeOfExport()) < 1.3 * first);

  repository.commit({ "test/all.sh": "false\n" });
  const { tasks } = await project.using((client) => client.judge({ regrade: true, onlyTasks: ["newer"] }));
  assert.equal(
    tasks.map(({ arms }) => arms.candidate.score),
    [1],
  );
  assert.equal((await project.using((client) => client.planEval({ repeats: 1 }))).calls, { min: 1, max: 1 });
});

test.run();
