import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { MAX_TRACKED_FILES } from "../../services/tasks/limits.ts";
import { needs } from "../support/programs.ts";
import { refusalOf } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { calculator, FIX, newRepository, projectFor } from "./repositories.ts";

const test = needs("git", "bwrap");

function cloneOf(repository, ...flags) {
  const top = scratch("clone");
  repository.git("config", "uploadpack.allowFilter", "true");
  repository.git("clone", "-q", ...flags, `file://${repository.top}`, top);
  return { top };
}

/** A few trees that name each other make any number of files. */
function crowded() {
  const repository = newRepository({ a: "a" });
  const treeOf = (count, entry) => {
    const input = Array.from({ length: count }, (_, index) => `${entry}\t${index}\n`).join("");
    return execFileSync("git", ["mktree"], { cwd: repository.top, input, encoding: "utf8" }).trim();
  };
  const folder = treeOf(1000, `100644 blob ${repository.git("rev-parse", "HEAD:a")}`);
  const commit = repository.git(
    "commit-tree",
    "-m",
    "Crowd",
    treeOf(MAX_TRACKED_FILES / 1000 + 1, `040000 tree ${folder}`),
  );
  return [repository, { commit }];
}

function withoutSubmodule() {
  const repository = newRepository();
  repository.git("submodule", "add", "-q", newRepository().top, "library");
  repository.commit({});
  return [cloneOf(repository)];
}

const CASES = {
  "a missing commit": [
    () => [calculator(), { commit: "abc1234" }],
    /tasks\.jsonl:1: commit: .* has no commit "abc1234"; correct it/,
  ],
  "a commit that is an option": [() => [calculator(), { commit: "--all" }], /has no commit "--all"/],
  "missing hidden tests": [
    () => [calculator(), { testsFrom: "v9" }],
    /tasks\.jsonl:1: testsFrom: .* has no commit "v9"/,
  ],
  "hidden tests that repo.tests does not match": [
    () => [newRepository({ "checks/a.sh": "true\n" }), { testsFrom: "HEAD" }],
    /testsFrom: no file of "HEAD" matches repo\.tests/,
  ],
  "a test patch that does not fit": [
    () => [calculator(), { testPatch: "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n" }],
    /testPatch: does not apply/,
  ],
  "hidden tests beside a rubric": [
    () => [calculator(), { testsFrom: "HEAD", rubric: "It adds." }],
    /hidden tests, which no check would run/,
  ],
  "a shallow clone": [() => [cloneOf(calculator(), "--depth=1")], /is a shallow clone.*git fetch --unshallow/],
  "a partial clone": [() => [cloneOf(calculator(), "--filter=blob:none")], /is a partial clone/],
  "Git LFS": [
    () => [calculator({ "art/.gitattributes": "*.psd filter=lfs -text\n" })],
    /art\/\.gitattributes .* Git LFS/,
  ],
  "a submodule that is not there": [withoutSubmodule, /library: .*"git submodule update/],
  "too many files": [crowded, /has over 200,000 files/],
  "no repository": [() => [{ top: scratch() }], /repo\.path: .* is in no git repository/],
};

for (const [name, [make, message]] of Object.entries(CASES)) {
  test(`${name} is refused before anything is stored`, async () => {
    const [repository, row] = make();
    const project = projectFor(repository, [{ request: FIX, ...row }]);
    assert.match(await refusalOf(project.eval()), message);
    assert.not(existsSync(join(project.directory, ".harness2")));
  });
}

test("another user's repository is refused with the way to allow it", async () => {
  const project = projectFor(calculator(), [{ request: FIX }]);
  project.environment.GIT_TEST_ASSUME_DIFFERENT_OWNER = "1";
  assert.match(await refusalOf(project.eval()), /another user's.*safe\.directory/);
});

test("a failing setup stops its own tasks with its last lines and no call, and check says so first", async () => {
  const repository = calculator();
  const locked = repository.commit({ "yarn.lock": "" });
  const rows = [
    { id: "fine", request: FIX, commit: repository.broken },
    { id: "stopped", request: `echo Called; ${FIX}`, commit: locked },
  ];
  const setup = 'test ! -e yarn.lock || { seq 100; echo "no access for $TOKEN" >&2; exit 3; }';
  const project = projectFor(repository, rows, { repo: { setup, setupEnv: ["TOKEN"] } });
  project.environment.TOKEN = "made-up-token-0123456789";
  const { ok, detail } = (await project.using((client) => client.check({}))).find(({ name }) => name === "repository");
  assert.not(ok);
  assert.match(detail, /default\/stopped: repo\.setup exited with code 3 .*setupHosts.*\s90\s.*100\sno access for/s);
  assert.not.match(detail, /made-up-token|\s50\s/);

  const { tasks, spend } = await project.eval({ repeats: 2 });
  assert.equal([tasks[0].candidate, tasks[1].candidate, project.reply("stopped")], [1, null, undefined]);
  assert.match(tasks[1].leftOut, /repo\.setup exited with code 3/);
  assert.is(spend.unpricedCalls, 2);
});

test("check finds a check that cannot start, and one that passes with no fix", async () => {
  const project = projectFor(calculator(), [{ id: "a", request: FIX }]);
  const found = async () =>
    (await project.using((client) => client.check({}))).find(({ name }) => name === "repository");
  assert.match((await found()).detail, "1 would score 1 with no fix, as default/a does");
  project.configure({ repo: { check: "no-such-runner" } });
  assert.match((await found()).detail, /could not start a program .*no-such-runner.*repo\.mounts/);
});

test.run();
