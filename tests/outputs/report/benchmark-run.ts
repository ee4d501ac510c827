// A benchmark through run, judge and report. The findings reach the selector and the judge inside real office files.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { writePdf, writeWithPandoc, writeXlsx } from "../../documents/office.ts";
import { scratch } from "../../support/scratch.ts";
import { ARMS, average, checkReport, checkViews } from "./expected.ts";
import { gradedProject, memoText, PRICES } from "./graded-run.ts";

const WRITERS = { docx: writeWithPandoc, pdf: writePdf, xlsx: (file, text) => writeXlsx(file, { Memo: [[text]] }) };

export async function memoIn(format, found) {
  if (format === "md") return memoText(found);
  return readFileSync(await WRITERS[format](join(scratch("memo"), `memo.${format}`), memoText(found)));
}

/**
 * A task gives the findings of its bases, of the control's last rollout, and of each mode's finals. "-" is no file.
 * Every other rollout finds nothing. `rejected` names a stage whose edit is refused, and `undecided` an arm whose
 * selector names nobody.
 */
function findingsOf({ bases, extra, parallel, sequential }, label) {
  const [, kind, number] = /^([a-z]+)(\d+)$/.exec(label);
  if (kind === "base" && Number(number) === 4 * bases.length) return extra;
  return { base: bases, agg: parallel, c: sequential }[kind]?.[number - 1] ?? "";
}

function expectedOf(task, weights, calls) {
  const { id, bases, extra, rejected, undecided } = task;
  const scoreOf = (found) => [...found].reduce((sum, letter) => sum + (weights[letter] ?? 0), 0);
  const paidIn = (mode) =>
    calls.filter((call) => call.task === id && call.mode === mode).reduce((sum, { role }) => sum + PRICES[role], 0);
  const figuresOf = (arm) => {
    const pool = arm === "best-of-n" ? [...bases, extra] : task[arm];
    const best = () => pool.toSorted((a, b) => b.replace("-", "").length - a.replace("-", "").length)[0];
    const outputs = arm === "base" ? bases : [undecided === arm ? pool[0] : best()];
    const k = bases.length;
    const usd = { base: PRICES.solver, "best-of-n": 4 * k * PRICES.solver + PRICES.selector }[arm];
    return {
      score: average(outputs.map(scoreOf)),
      allPass: average(outputs.map((found) => Number(found === "abc"))),
      usd: usd ?? k * PRICES.solver + paidIn(arm),
      fellBack: Number(rejected?.startsWith(`${arm}/`) ?? false),
      selectionFallbacks: Number(undecided === arm),
    };
  };
  return {
    id,
    domain: id.split("/")[0],
    position: task.position,
    ...Object.fromEntries(ARMS.map((arm) => [arm, figuresOf(arm)])),
  };
}

export async function runJudgeAndReport(bench, root, tasks, weights) {
  const taskOf = (call) => tasks.find(({ id }) => id === call.task);
  // Written beforehand, since LibreOffice is slow and no two of its files are the same bytes.
  const memos = {};
  for (const { format = "md", bases, extra, parallel, sequential } of tasks) {
    const kinds = [...bases, extra, ...parallel, ...sequential].filter((found) => /\w/.test(found));
    for (const found of kinds) memos[`${found}.${format}`] ??= await memoIn(format, found);
  }
  const project = await gradedProject({
    settings: { harness: undefined },
    deliver(call) {
      const { format = "md", ...task } = taskOf(call);
      const found = findingsOf(task, call.label);
      if (found === "-") return undefined;
      return found === "" ? ["memo.md", memoText("")] : [`memo.${format}`, memos[`${found}.${format}`]];
    },
    mishap(call) {
      const { rejected, undecided } = taskOf(call);
      if (call.role === "selector" && call.mode === undecided) return { reply: "They are all alike." };
      if (call.role !== "composer" || `${call.mode}/${call.label}` !== rejected) return undefined;
      writeFileSync(join(call.workspace, "context/harness/stray.txt"), "not a component");
      return { reply: "<notes>added a file</notes>" };
    },
  });
  const k = tasks[0].bases.length;
  await project.run({ bench, tasks: root, k, modes: "parallel,sequential", control: "best-of-n" });
  await project.command(["judge"]);
  const report = JSON.parse(await project.command(["report", "--json"]));
  const terminal = await project.command(["report", "--csv", "report.csv", "--html", "report.html"]);

  const expected = tasks.map((task) => expectedOf(task, weights, project.calls));
  checkReport(report, expected);
  checkViews({ terminal, page: project.read("report.html"), csv: project.read("report.csv") }, expected);
  const verdicts = project.agent.calls.filter(({ role }) => role === "judge").length;
  assert.equal(report.runs[0].judge, { usd: verdicts * PRICES.judge, unpricedCalls: 0 });
  return report.runs[0];
}
