import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { reportLines } from "../../../services/cli/views/report.ts";
import { reportCsv } from "../../../services/outputs/report/csv.ts";
import { REPORT_STYLE, reportBody, reportPage } from "../../../services/outputs/report/page.ts";
import { buildReport } from "../../../services/outputs/report/report.ts";
import { arm, gradebook, rounded } from "./gradebooks.ts";

const textOf = (...books) => reportLines(buildReport(books)).join("\n").replace(/ +/g, " ");
const says = (text, ...parts) => {
  for (const part of parts) assert.ok(text.includes(part), `no "${part}" in:\n${text}`);
};

const MIXED = gradebook([
  { base: arm(0.5, { allPass: 0.5 }), parallel: arm(1, { allPass: 1, usd: 5, fellBack: 2 }) },
  { base: arm(0.25, { allPass: 0 }), parallel: arm(0, { allPass: 0, usd: 3, selectionFallback: true }), stale: true },
  { domain: "law", position: 1, base: arm(0.75, { allPass: 0.25 }), parallel: arm(null, { usd: 7 }) },
  { domain: "law", position: 2, base: arm(0.5, { allPass: 0 }) },
]);

test("a zero counts, and an ungraded task leaves its arm's mean and every pair", () => {
  const [{ arms, differences }] = rounded(buildReport([MIXED]).runs);
  assert.equal(arms.map(Object.values), [
    ["base", 4, 0, 0.5, 0.1875, 4, 1, 0, 0, 0],
    ["parallel", 2, 2, 0.5, 0.5, 15, 4, 0, 2, 1],
  ]);
  const [{ pairs, mean, wins, ties, losses, extraUsd, allPass }] = differences;
  assert.equal([pairs, mean, wins, ties, losses, extraUsd, allPass.mean], [2, 0.125, 1, 0, 1, 3, 0.25]);
  says(
    textOf(MIXED),
    "parallel 50.0% 50.0% 2 2 $15.00 $4.00 2 stages, 1 selection",
    "Too few tasks to tell parallel from base: +12.5 points on 2 tasks, and it takes at least 6. It costs $3.00 more",
    "tax 2 37.5% 50.0% (+12.5)\n law 2 62.5% -, 0 graded",
    "1 2 62.5% 100.0% (+50.0), 1 graded\n 2 2 37.5% 0.0% (-25.0), 1 graded",
    "law/2 (parallel): the judge failed\n law/3 (parallel): did not run",
    "Stale tasks\n tax/1",
    "--control best-of-n",
  );
});

test("with nothing graded there are counts and no percentage", () => {
  const book = gradebook([{ base: null, parallel: null }]);
  says(textOf(book), "base - - 0 1", "parallel - - 0 1", "tax/0 (base, parallel): the judge failed");
  assert.not.match(textOf(book), "%");
  for (const each of [book, gradebook([])]) assert.not.match(reportPage(buildReport([each])), /NaN|undefined|Infinity/);
});

test("it says in words what is noise, and what a gain costs", () => {
  const rows = Array.from({ length: 20 }, (_, index) => ({
    base: 0.2 + (index % 5) / 20,
    "best-of-n": index % 2 ? 0.6 : 0.8,
    parallel: arm(0.7, { usd: 3.5 }),
    sequential: arm(0.1, { unpricedCalls: 1 }),
  }));
  const book = gradebook(rows, { k: 1 });
  says(
    textOf(book),
    "parallel beats base by more than noise: +40.0 points on 20 tasks. It costs $2.50 more a task.",
    "parallel is within noise of best-of-n: 0.0 points on 20 tasks.",
    "sequential loses to base by more than noise: -20.0 points on 20 tasks. Its extra cost is unknown",
    "their gap of 60.0 points on 20 tasks shows the size of noise",
  );
  const bands = buildReport([book]).runs[0].byPosition.map(({ label, tasks }) => `${label}: ${tasks}`);
  assert.equal([bands.length, bands[0], bands.at(-1)], [7, "1 to 3: 3", "19 to 20: 2"]);
});

test("five wins among ties are too few that differ, and a cost charged at its limit is assumed", () => {
  const won = arm(1, { unpricedCalls: 5, assumedUsd: 1 });
  const text = textOf(
    gradebook(Array.from({ length: 10 }, (_, index) => ({ base: index < 5 ? 0 : 1, parallel: won }))),
  );
  says(
    text,
    "5 5 0 too few tasks differ",
    "Too few tasks differ to tell parallel from base",
    "$10.00 (assumed)",
    "partly assumed",
  );
  assert.not.match(text, /within noise|lower bounds/);
});

test("every interval, verdict and label follows the confidence", () => {
  const rows = [0.3, 0.4, 0.5, 0.6, 0.7].map((parallel) => ({ base: 0, parallel }));
  const books = [gradebook(rows), gradebook(rows, { run: "two" })];
  const verdictsIn = ({ runs: [{ differences, byDomain }], betweenRuns }) =>
    [differences[0], byDomain[0].differences[0], betweenRuns[0]].map(({ verdict }) => verdict);
  assert.equal(verdictsIn(buildReport(books)), ["too-few", "too-few", "too-few"]);
  const report = buildReport(books, 0.9);
  assert.equal(verdictsIn(report), ["better", "better", "within-noise"]);
  says(reportLines(report).join("\n"), "90% interval");
  says(reportPage(report), "90% interval<", "their 90% intervals", "about 10% will look real");
  assert.not.match(reportPage(report) + reportLines(report).join(), "95%");
  says(reportPage(buildReport(books, 0.999)), "99.9% interval", "about 0.1% will", "at least 11");
});

test("a verdict that rests on the count of differing tasks says so", () => {
  const textFor = (gaps) => textOf(gradebook(gaps.map((gap) => ({ base: 0, parallel: arm(gap, { allPass: gap }) }))));
  const rule = "The verdict rests on the rule that at least 6 tasks must differ";
  says(textFor([1, 1, 1, 1, 1, 0]), `of which 5 came out differently. ${rule}, not on an interval.`);
  says(textFor(Array(7).fill(1)), `${rule}: all 7 differ by the same amount`);
  assert.not.match(textFor([1, 1, 1, 1, 1, 1, 0]), rule);
  const allPassOnly = gradebook(
    [1, 1, 1, 1, 1, 0].map((allPass) => ({
      base: arm(0, { allPass: 0 }),
      parallel: arm(allPass || 0.5, { allPass }),
    })),
  );
  says(textOf(allPassOnly), `parallel vs base: ${rule}`);
});

test("runs are paired by task, on the tasks that they share", () => {
  const rows = [
    { id: "new/task", base: 1, sequential: 1 },
    { id: "tax/1", base: 0.25, sequential: 0.5 },
  ];
  const other = gradebook(rows, { run: "two" });
  const { arms, betweenRuns } = buildReport([MIXED, other]);
  assert.is(arms.map(({ run, name }) => `${run} ${name}`).join(), "one base,one parallel,two base,two sequential");
  assert.equal(
    betweenRuns.map(({ arm, against, pairs, mean }) => [arm, against, pairs, mean]),
    [
      ["base", "base", 1, 0],
      ["sequential", "parallel", 1, 0.5],
    ],
  );
  says(textOf(MIXED, other), "2 runs compared", "#2 is two", "#2 sequential vs #1 parallel +50.0", "Run two: 2 tasks");
});

test("names and causes stay text in a page and a spreadsheet", () => {
  const names = ["=1+1", " @x", "007", "march/1", "TRUE", 'é,"b"\n=2', "<img src=x>", "marketing/1"];
  const rows = names.map((id) => ({ id, domain: id, base: 0, parallel: arm(null, { ungraded: id }) }));
  const report = buildReport([gradebook(rows, { run: "</title><img>" }), MIXED]);
  assert.not.match(reportPage(report), "<img");
  says(reportPage(report), "&#60;img src=x&#62;");
  const cells = [`"'=1+1"`, `"' @x"`, `"'007"`, `"'march/1"`, `"'TRUE"`, '"é,""b"" =2"', '"marketing/1"'];
  says(reportCsv(report), ...cells.map((cell) => `,2,${cell},${cell},`));
  says(reportCsv(report), '\r\n"one",2,"tax/1","tax",2,true,"parallel",0,0,,3,0,0,true,,,,,,,,,,,,,,\r\n');
  assert.is(reportCsv(report).split("\n").length, 1 + 2 * (names.length + 4) + 1);
});

test("the page loads nothing, and another page can bundle its body and styles", () => {
  const report = buildReport([MIXED]);
  assert.not.match(reportPage(report), /<script|<link|\b(src|href)=|url\(|@import/);
  assert.is(reportPage(report).match(/<svg class="for-wide" /g).length, 3);
  const rules = REPORT_STYLE.match(/[^{}]+(?=\{)/g).filter((rule) => !rule.trim().startsWith("@media "));
  assert.equal(
    rules.filter((rule) => !rule.trimStart().startsWith(".report ")),
    [],
  );
  const options = { entryPoints: ["services/outputs/report/page.ts"], bundle: true, write: false, globalName: "page" };
  const [{ text }] = buildSync({ ...options, platform: "browser" }).outputFiles;
  assert.is(runInNewContext(`${text}; page.reportBody(report)`, { report }), reportBody(report));
});

test.run();
