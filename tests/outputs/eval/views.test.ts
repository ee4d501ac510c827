import { execaSync } from "execa";
import * as assert from "uvu/assert";
import { exitCodeOfEval } from "../../../services/cli/exit-codes.ts";
import { evalJunit } from "../../../services/outputs/eval/junit.ts";
import { evalMarkdown } from "../../../services/outputs/eval/markdown.ts";
import { accountOf } from "../../../services/outputs/eval/sections.ts";
import { differenceOf } from "../../../services/outputs/statistics/difference.ts";
import { emptyTally } from "../../../services/projections/spend.ts";
import { needs } from "../../support/programs.ts";

const test = needs("python3");
const NOW = Date.parse("2026-03-10T12:00:00Z");
const GITHUB_COMMENT_CHARS = 65_536;
const READ_CASES = `
import json, sys, xml.etree.ElementTree as tree
[suite] = tree.parse(sys.stdin.buffer).getroot()
print(json.dumps([suite.attrib, [[case.get("name"), case[0].tag] for case in suite]]))`;

const arm = (name, harness, score) => ({
  ...{ name, harness, score, usd: 3, unpricedCalls: 0, rollouts: 24, alwaysOnChars: 1200, reused: 0 },
  ...{ perRollout: { usd: 0.125, tokens: 15_300.4, seconds: 42.26 }, oldestRollout: "2026-03-07T09:00:00.000Z" },
});

const task = (id, difference, more = {}) => ({
  ...{ id, domain: "tax", candidate: 0.5 + difference, baseline: 0.5, difference },
  ...{ leftOut: null, outputs: `tasks/${id}`, notes: [], ...more },
});

function resultOf(gaps: number[], changes = {}) {
  const difference = differenceOf(gaps, 0.9);
  return {
    ...{ run: "r", status: "done", reason: null, reasonCode: null, by: "grades", confidence: 0.9, repeats: 3 },
    ...{ verdict: difference.verdict, difference, tooManyLeftOut: false, resolution: null, orders: null, gate: null },
    arms: [arm("candidate", "new", 0.7), arm("baseline", "old", 0.5)],
    tasks: gaps.map((gap, index) => task(`t${index}`, gap)),
    spend: { ...emptyTally(), usd: 6, calls: 48, newUsd: 6, newCalls: 48, budgetUsd: null, byRole: {} },
    ...changes,
  };
}

const GAINS = [0.1, 0.2, 0.3, 0.5, 0.2, 0.1, 0, 0.2];
const UNDECIDED = { verdict: null, difference: null, gate: { failOn: "worse", failed: false, p: null, broke: [] } };
const FAILED = { gate: { failOn: "worse", failed: true, p: 0.00312, broke: ["t1", "t0"] } };
const markdownOf = (result) => evalMarkdown(accountOf(result, { results: "runs/r", now: NOW }));

function assertSays(result, said: (string | RegExp)[], unsaid: string[] = []) {
  const text = markdownOf(result).replaceAll("\\", "");
  for (const part of said) assert.match(text, part, `${part} is not in:\n${text}`);
  for (const part of unsaid) assert.not.match(text, part, `${part} is in:\n${text}`);
}

test("a headline has words for the harnesses . and none, and the table has them as typed", () => {
  const arms = [arm("candidate", ".", 0.7), arm("baseline", "none", 0.5)];
  assertSays(resultOf(GAINS, { arms }), [
    /^## Better: this folder's harness beats the bare agent\n/,
    "| candidate | . |",
    "| baseline | none |",
  ]);
});

test("the answer comes first, then its interval, the sides and the largest move", () => {
  assertSays(
    resultOf(GAINS),
    [
      /^## Better: new beats old\n\nDifference: \+20\.0 points \(90% interval \+[\d.]+ to \+[\d.]+\) on 8 tasks: 7 won, 1 tied, 0 lost/,
      "| candidate | new | 70.0% | $0.13 | 15,300 | 42.3 s | 1,200 chars |",
      "---|\n| t3 | 100.0% | 50.0% | +50.0 | runs/r/tasks/t3 |",
      "Spent: $6.00 in 48 calls.",
    ],
    ["rests on", "reuses", "gate", "t6"],
  );
});

test("a verdict that comes from the count of tasks says so", () => {
  assertSays(resultOf([0.5, 0.5, 0.5, 0.5, 0.5]), ["rests on the rule that at least 5 tasks must differ"], ["90%"]);
  assertSays(resultOf([0.5, 0.2]), [/^## Too few tasks to tell new from old/, "A verdict takes at least 5 tasks."]);
});

test("a gate that fails within noise explains itself, and suggests --fresh only after reuse", () => {
  const result = resultOf([-0.4, -0.5, 0, 0, 0, 0.1], {
    ...FAILED,
    resolution: { detectable: 0.314, tasksForFivePoints: 347 },
  });
  assertSays(
    result,
    [
      "could have shown a difference of about 31 points or more. About 350 such tasks would show 5 points.",
      "failed: these tasks got worse by more than chance (p = 0.0031)",
      "Broke tasks: ",
      "For other tasks like these, the verdict is still open",
      /Tasks that broke.*t1.*t0.*Other tasks that moved most.*t5/s,
    ],
    ["--fresh"],
  );
  result.arms[1].reused = 24;
  Object.assign(result.spend, { newUsd: 3, newCalls: 24, unpricedCalls: 2, assumedUsd: 1 });
  assertSays(result, [
    "add --fresh",
    "The baseline reuses 24 of its 24 rollouts, the oldest 3 days old (2026-03-07).",
    "$3.00 in 24 calls in the last launch. The whole run: $6.00 in 48 calls (2 of unknown cost, counted as $1.00)",
  ]);
});

test("by selector there is no score, and one harness alone has no difference", () => {
  assertSays(
    resultOf(GAINS, { by: "selector", orders: { shown: 20, disagreed: 3 } }),
    ["disagreed on 3 of 20 pairs"],
    ["Score"],
  );
  const alone = resultOf(GAINS, { verdict: null, difference: null, arms: [arm("candidate", "new", 0.7)] });
  assertSays(alone, [/^## Score: 70.0% for new, on 8 tasks/, "---|\n| t6 | 50.0% |"], ["Difference", "Points", "t3"]);
});

test("with no verdict it shows no lead, and says what to do", () => {
  const paused = resultOf(GAINS, { ...UNDECIDED, status: "paused", reason: "the budget is spent" });
  assertSays(
    paused,
    ["r is paused (the budget is spent)", "neither passed nor failed", "harness2 resume"],
    ["70.0%", "t3"],
  );
  assertSays({ ...paused, status: "running", reason: null }, ["harness2 status"]);
  const notes = [{ kind: "cut-short", text: "it ran out of time" }];
  const tasks = [task("a", 0, { notes }), ...["b", "c"].map((id) => task(id, null, { leftOut: "no provider" }))];
  assertSays(resultOf([], { ...UNDECIDED, tooManyLeftOut: true, tasks }), [
    "left out, 2 of 3",
    "- b, c: no provider",
    "- a: it ran out of time",
    "Mend the causes",
  ]);
});

test("the Markdown fits a comment, however many tasks there are and whatever they say", () => {
  const text = (index) => `${index} ${"` ".repeat(2000)}`;
  const notes = ["cut-short", "rollouts-lost"].map((kind) => ({ kind, text: text(0) }));
  const tasks = Array.from({ length: 600 }, (_, index) =>
    task(text(index), (index % 3) - 1 || null, { notes, leftOut: index % 3 === 1 ? text(index % 30) : null }),
  );
  const broke = tasks.filter(({ difference }) => difference < 0).map(({ id }) => id);
  const arms = [arm("candidate", text(1), 0), arm("baseline", text(2), 1)];
  const markdown = markdownOf(resultOf(GAINS, { tasks, arms, gate: { ...FAILED.gate, broke } }));
  assert.ok(markdown.length < GITHUB_COMMENT_CHARS, `${markdown.length} characters`);
  assert.match(markdown, "and 190 more");
});

test("the JUnit XML parses whatever the ids hold, and is red exactly when the exit code is not 0", () => {
  const odd = task('<a b="&">]]>\0\x1b\ud800\uffff😀', null, { leftOut: "\x07</skipped>" });
  const outcomes = [
    [{}, "system-out", "system-out"],
    [FAILED, "failure", "failure"],
    [{ ...UNDECIDED, tooManyLeftOut: true }, "error", "system-out"],
    ...["paused", "cancelled", "interrupted"].map((status) => [{ ...UNDECIDED, status }, "error", "skipped"]),
    [{ ...UNDECIDED, status: "running" }, "skipped", "skipped"],
  ];
  for (const [changes, ofGate, ofFirstTask] of outcomes) {
    const result = resultOf([-0.4, -0.5, 0], changes);
    result.tasks.push(odd);
    const [counts, cases] = JSON.parse(execaSync("python3", ["-c", READ_CASES], { input: evalJunit(result) }).stdout);
    assert.equal([cases[0][1], cases[1][1]], [ofGate, ofFirstTask]);
    assert.equal(cases[4], [`<a b="&">]]>${"\ufffd".repeat(4)}😀`, "skipped"]);
    const count = (wanted) => String(cases.filter(([, tag]) => tag === wanted).length);
    assert.equal(counts, {
      name: "r",
      tests: "5",
      failures: count("failure"),
      errors: count("error"),
      skipped: count("skipped"),
    });
    assert.is(counts.failures === "0" && counts.errors === "0", exitCodeOfEval(result) === 0);
  }
});

test.run();
