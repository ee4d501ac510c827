import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { connect } from "../../../services/client/index.ts";
import { MAX_BROKEN_IN_A_ROW, MAX_FIX_LINES } from "../../../services/launch/mine/limits.ts";
import { withoutTrailers } from "../../../services/launch/mine/message.ts";
import { assertRefused, harness2, json, start } from "../../cli/command-line.ts";
import { project, refused } from "../../launch/settings/project.ts";
import { until } from "../../support/wait.ts";
import { ENVIRONMENT, newHistory, reasonsOf } from "./history.ts";

test("keeps a commit that turns its tests from failing to passing, and says why it drops each other", async () => {
  const history = newHistory();
  const { commit, git, notes } = history;
  const fix = history.fix("é", "Add a fact\n\nIt was missing.\n\nSigned-off-by: A <a@example.com>");
  commit("Reword", { "README.md": "Facts.\n" });
  commit("Test more", { "test/more.sh": "true\n", "package-lock.json": "{}\n" });
  commit("Tidy", { "src/tidy": "yes\n", "test/more.sh": "true; true\n" });
  commit("Rewrite", { "src/large": "line\n".repeat(MAX_FIX_LINES + 1), "test/large.sh": "test -e src/large\n" });
  history.fix("silent", "");
  git("checkout", "-qb", "side");
  const onBranch = history.fix("side");
  git("checkout", "-q", "main");
  git("merge", "-q", "--no-ff", "side", "-m", "Merge side");
  commit("Hook", { ".claude/hook.sh": "true\n", "test/last.sh": "sh .claude/hook.sh\n" });
  commit("Break", { "src/broken": "no\n", "test/last.sh": "grep yes src/broken\n" });
  commit("Pass once", { "src/once": "yes\n", "test/last.sh": `test -e src/once && mkdir ${notes}/once\n` });
  const status = git("status", "--porcelain");

  const mining = await history.mine();
  assert.equal(
    mining.dropped.map(({ subject, reason }) => `${subject}: ${reason}`),
    [
      "Pass once: flaky",
      "Break: fails-after",
      "Hook: fails-after",
      "Merge side: merge",
      ": no-message",
      "Rewrite: too-large",
      "Tidy: passes-before",
      "Test more: only-tests",
      "Reword: no-tests",
      "Begin: no-parent",
    ],
  );
  assert.equal(history.rows(), [
    { id: onBranch.slice(0, 12), request: "Add side", commit: git("rev-parse", `${onBranch}^`), testsFrom: onBranch },
    { id: fix.slice(0, 12), request: "Add a fact\n\nIt was missing.", commit: history.first, testsFrom: fix },
  ]);
  assert.equal(mining.kept, history.rows());
  assert.is(history.checks(), 4 + 2 + 2 + 4 + 1 + 4);
  assert.is(git("status", "--porcelain", "--", ":!tasks.jsonl", ":!.harness2"), status);

  const again = await history.mine();
  assert.equal([again.kept, again.dropped, again.added, history.checks()], [mining.kept, mining.dropped, 0, 17]);
});

test("a drop is remembered until the repository's settings change, or --retry", async () => {
  const history = newHistory();
  history.fix("a");
  history.configure({ repo: { check: "sleep 30", checkSeconds: 0.2 } });
  assert.is(reasonsOf(await history.mine())[0], "timed-out");
  history.configure({ repo: { setup: `test -e ${history.notes}/online || { echo no route; exit 1; }` } });
  const [failed] = (await history.mine()).dropped;
  assert.equal([failed.reason, /no route/.test(failed.detail)], ["setup-failed", true]);
  writeFileSync(join(history.notes, "online"), "");
  assert.is(reasonsOf(await history.mine())[0], "setup-failed");
  assert.is((await history.mine({ retry: true })).added, 1);
});

test("adds to a user's list under its own names, and brings back no row that they took out", async () => {
  const history = newHistory();
  const [a, b, c] = ["a", "b", "c"].map((name) => history.fix(name));
  history.configure({ columns: { request: "Title" } });
  const own = `{"Title": "Mine",   "weight": 1.50}\r\n{"id": "renamed", "Title": "Reworded", "testsFrom": "${c.slice(0, 8)}"}`;
  project({ "tasks.jsonl": own }, history.directory);
  const first = await history.mine({ max: 2 });
  assert.equal([first.kept.map(({ id }) => id), first.added, first.left], [["renamed", b.slice(0, 12)], 1, 2]);
  assert.ok(history.text().startsWith(`${own}\n`));
  assert.is(history.rows()[2].Title, "Add b");

  project({ "tasks.jsonl": own }, history.directory);
  assert.equal(reasonsOf(await history.mine({ since: a })), ["removed"]);
  rmSync(join(history.directory, "tasks.jsonl"));
  assert.is((await history.mine({ since: a })).added, 2);
  assert.is(history.checks(), 8);
});

test("goes on after kill -9, and lets no second mining work meanwhile", async () => {
  const history = newHistory();
  const { directory, notes } = history;
  const commits = [history.fix("a"), history.fix("b")];
  const hold = `test -e test/b.sh || { touch ${notes}/held; while [ -e ${notes}/hold ]; do sleep 0.05; done; }`;
  history.configure({ repo: { check: `${hold}; ${history.check}` } });
  writeFileSync(join(notes, "hold"), "");
  const { child, ended } = start(directory, ["mine"]);
  await until(() => existsSync(join(notes, "held")));
  await refused(history.mine(), /another "harness2 mine" is at work/);
  child.kill("SIGKILL");
  await ended;
  rmSync(join(notes, "hold"));
  const { file, kept, added } = await json(directory, "mine");
  assert.equal([file, added], [join(directory, "tasks.jsonl"), 1]);
  assert.equal(kept, history.rows());
  assert.equal(
    kept.map(({ testsFrom }) => testsFrom),
    commits.reverse(),
  );
});

test("a commit that cannot be checked out whole is dropped, and at HEAD that is a refusal", async () => {
  const history = newHistory();
  history.commit("Use LFS", { ".gitattributes": "*.bin filter=lfs\n" });
  history.fix("a");
  await refused(history.mine(), /Git LFS/);
  history.commit("Leave LFS", { ".gitattributes": "" });
  assert.equal(reasonsOf(await history.mine()), ["no-tests", "no-checkout", "no-tests", "no-parent"]);
});

test("a check that is interrupted drops nothing", async () => {
  const history = newHistory();
  history.fix("a");
  const stop = new AbortController();
  const onProgress = ({ step }) => step === "check 2 of 4" && stop.abort();
  const stopped = await history.mine({}, { signal: stop.signal, onProgress });
  assert.equal([stopped.status, stopped.dropped, stopped.left], ["interrupted", [], 2]);
  assert.is((await history.mine()).added, 1);
});

test("pauses when no commit's tests can pass, and shows the check's last lines", async () => {
  const history = newHistory();
  for (let index = 0; index <= MAX_BROKEN_IN_A_ROW; index++) history.fix(`fact${index}`);
  history.configure({ repo: { check: "printf 'no \\033[2J runner\\n'; exit 127" } });
  const paused = await harness2(history.directory, "mine");
  assert.is(paused.code, 3);
  assert.match(paused.stdout, /Paused: .* 15 commits in a row.*likeliest cause/s);
  const { code, stdout, stderr } = await harness2(history.directory, "mine");
  assert.is(code, 1);
  assert.match(
    stdout,
    /16 +fails after.*likeliest cause: the check fails with its change.*\| no .* runner.*repo\.check/s,
  );
  assert.match(stdout, /, and added 0 to tasks\.jsonl$/m);
  assert.not.match(stdout, "\x1b");
  assert.match(stderr, /^[\da-f]{12} +fails after +Add fact0$/m);
  assert.is(history.text(), "");
});

test("bad input is refused before any check, and changes no file", async () => {
  const history = newHistory();
  history.fix("a");
  const utf16 = Buffer.from('\ufeff{"request": "Mine"}\n', "utf16le");
  project({ "broken.jsonl": '{"request": \n', "array.jsonl": "[]", "wide.jsonl": utf16 }, history.directory);
  await refused(history.mine({ file: "tasks.csv" }), /tasks\.csv: mine adds only to a \.jsonl file/);
  await refused(history.mine({ file: "broken.jsonl" }), /broken\.jsonl:1: broken JSON/);
  await refused(history.mine({ file: "array.jsonl" }), /is one JSON list/);
  await refused(history.mine({ file: "wide.jsonl" }), /save it as UTF-8/);
  await refused(history.mine({ since: "--all" }), /--since: .* has no commit "--all"/);
  await refused(history.mine({ max: "0" }), /--max: must be a whole number/);
  await refused(history.mine({ budgetUsd: 1 }), /only --describe spends/);
  history.configure({ repo: { check: undefined } });
  await refused(history.mine(), /add "check: COMMAND"/);
  assertRefused(await harness2(project(), "mine"), /run "harness2 init"/);
  assert.equal([history.checks(), history.text("array.jsonl")], [0, "[]"]);
});

test("trailers go, and prose that looks like one stays", () => {
  const prose = "fix: keep the sign\n\nFixes: a crash when the sum is negative\nNote: the old name stays";
  const trailers = [
    "Fixes: #12, org/name#13",
    "---------\n\nCo-authored-by: A <a@example.com>\r",
    "Change-Id: I0123\nPR-URL: https://example.com/1",
    "(cherry picked from commit 0123abc)",
  ];
  assert.is(withoutTrailers([prose, ...trailers].join("\n\n")), prose);
  assert.is(withoutTrailers("Sort-by: keep ties in order\n"), "Sort-by: keep ties in order");
});

test("split reads the repository with the user's environment", async () => {
  const history = newHistory();
  const rows = ["a", "b"].map((id) => JSON.stringify({ id, request: `Add ${id}`, commit: history.first }));
  project({ "tasks.jsonl": rows.join("\n") }, history.directory);
  const trace = join(history.notes, "trace");
  const client = await connect({ cwd: history.directory, environment: { ...ENVIRONMENT, GIT_TRACE: trace } });
  await client.split("split.json").finally(() => client.close());
  assert.ok(existsSync(trace));
});

test.run();
