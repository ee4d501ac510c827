// The report's figures worked out a second way, with none of the product's code.
import * as assert from "uvu/assert";
import { rounded } from "./gradebooks.ts";

export const ARMS = ["base", "best-of-n", "parallel", "sequential"];
const PAIRS = [
  ["best-of-n", "base"],
  ["parallel", "base"],
  ["sequential", "base"],
  ["parallel", "best-of-n"],
  ["sequential", "best-of-n"],
];
/** Student's quantile at five degrees of freedom over the normal one, and Bessel's correction. */
const WIDENING_AT_SIX = (2.5706 / 1.96) * Math.sqrt(6 / 5);

const total = (values) => values.reduce((sum, value) => sum + value, 0);
export const average = (values) => total(values) / values.length;

/** Every one of the 6^6 resamples. A sample of them must fall between the quantiles on either side of 2.5%. */
function checkInterval(interval, gaps) {
  if (gaps.length < 6 || new Set(rounded(gaps)).size === 1) return assert.is(interval, null);
  assert.is(gaps.length, 6);
  const sums = gaps.reduce((sofar) => sofar.flatMap((sum) => gaps.map((gap) => sum + gap)), [0]).sort((a, b) => a - b);
  const at = (share) => {
    const end = average(gaps) + (sums[Math.floor(share * sums.length)] / 6 - average(gaps)) * WIDENING_AT_SIX;
    return Math.max(-1, Math.min(1, end));
  };
  const isBetween = (end, from, to) => at(from) - 0.001 <= end && end <= at(to) + 0.001;
  assert.ok(isBetween(interval.low, 0.015, 0.035), `low is ${interval.low}, not near ${at(0.025)}`);
  assert.ok(isBetween(interval.high, 0.965, 0.985), `high is ${interval.high}, not near ${at(0.975)}`);
}

function checkDifference({ pairs, mean, wins, ties, losses, interval }, gaps) {
  const signs = rounded(gaps).map(Math.sign);
  const counts = [1, 0, -1].map((sign) => signs.filter((each) => each === sign).length);
  assert.equal(rounded([pairs, mean, wins, ties, losses]), rounded([gaps.length, average(gaps), ...counts]));
  checkInterval(interval, gaps);
}

function checkFigures({ arms, differences }, tasks) {
  const column = (name, field) => tasks.map((task) => task[name][field]);
  const expected = ARMS.map((name) => ({
    name,
    graded: tasks.length,
    ungraded: 0,
    score: average(column(name, "score")),
    allPass: average(column(name, "allPass")),
    usd: total(column(name, "usd")),
    usdPerTask: average(column(name, "usd")),
    unpricedCalls: 0,
    fellBack: total(column(name, "fellBack")),
    selectionFallbacks: total(column(name, "selectionFallbacks")),
  }));
  assert.equal(rounded(arms), rounded(expected));
  assert.equal(
    differences.map(({ arm, against }) => [arm, against]),
    PAIRS,
  );
  for (const difference of differences) {
    const gaps = (field) => tasks.map((task) => task[difference.arm][field] - task[difference.against][field]);
    checkDifference(difference, gaps("score"));
    checkDifference(difference.allPass, gaps("allPass"));
    assert.is(rounded(difference.extraUsd), rounded(average(gaps("usd"))));
  }
}

/** Each task is `{ id, domain, position }`, with `{ score, allPass, usd, fellBack, selectionFallbacks }` for each arm. */
export function checkReport(report, tasks) {
  const [run] = report.runs;
  assert.equal(
    report.arms,
    run.arms.map((arm) => ({ run: run.run, ...arm })),
  );
  checkFigures(run, tasks);
  for (const [slices, key] of [
    [run.byDomain, "domain"],
    [run.byPosition, "position"],
  ]) {
    assert.equal(
      slices.map(({ label }) => label),
      [...new Set(tasks.map((task) => String(task[key])))],
    );
    for (const slice of slices) {
      const members = tasks.filter((task) => String(task[key]) === slice.label);
      assert.is(slice.tasks, members.length);
      checkFigures(slice, members);
    }
  }
}

/** The terminal, the page and the CSV file give the same figures as the JSON. */
export function checkViews({ terminal, page, csv }, tasks) {
  const asText = [terminal, page.replace(/<[^>]*>/g, " ")].map((text) => text.replace(/ +/g, " "));
  const rows = csv.split("\r\n").map((line) => line.replaceAll('"', "").split(","));
  assert.is(rows.length, tasks.length * ARMS.length + 2);
  for (const name of ARMS) {
    const [score, allPass, usd] = ["score", "allPass", "usd"].map((key) =>
      average(tasks.map((task) => task[name][key])),
    );
    const shares = [score, allPass].map((share) => `${(share * 100).toFixed(1)}%`).join(" ");
    const line = `${name} ${shares} ${tasks.length} 0 $${(usd * tasks.length).toFixed(2)} $${usd.toFixed(2)}`;
    for (const text of asText) assert.ok(text.includes(line), `no "${line}" in:\n${text}`);
    for (const { id, position, [name]: arm } of tasks) {
      const row = rows.find((cells) => cells[2] === id && cells[6] === name);
      const found = [4, 7, 8, 10, 12].map((index) => Number(row[index]));
      assert.equal(rounded(found), rounded([position, arm.score, arm.allPass, arm.usd, arm.fellBack]));
    }
  }
}
