// What a report says and in which order. The terminal and the page each only lay it out.

import { grouped } from "../../base/lists.ts";
import { costText, dollars } from "../../base/money.ts";
import { benchmarkText, counted, oneLine } from "../../base/wording.ts";
import type { PairedDifference } from "../statistics/difference.ts";
import { type ArmFigures, armCosts } from "./figures.ts";
import type { Report, RunReport, Slice } from "./report.ts";
import type { ThriftReport } from "./thrift.ts";
import { lossSentences, savingsText } from "./thrift-wording.ts";
import {
  cautions,
  conclusionText,
  confidenceText,
  countNote,
  finding,
  intervalText,
  percent,
  points,
} from "./wording.ts";

const MAX_CAUSE_CHARS = 300;
const ARM_HEAD = ["Arm", "Score", "All-pass", "Graded", "Ungraded", "Cost", "Per task", "Fallbacks"];

export interface NamedDifference extends PairedDifference {
  label: string;
}

export type Plot =
  | { kind: "scores"; arms: ArmFigures[] }
  | { kind: "differences"; differences: NamedDifference[]; confidence: number }
  | { kind: "positions"; bands: Slice[] };

export interface Section {
  title: string;
  sentences?: string[];
  /** The first row is the head. */
  rows?: string[][];
  /** A list that may be long. */
  items?: string[];
  plot?: Plot;
}

export const isFilled = ({ rows, sentences, items }: Section) => Boolean(rows || sentences?.length || items?.length);

export interface Chapter {
  title: string;
  sections: Section[];
}

export function chaptersOf({ runs, betweenRuns, confidence }: Report): Chapter[] {
  const chapters = runs.map((run) => runChapter(run, confidence));
  if (runs.length < 2) return chapters;
  // Run names are long and much alike, so tables and plots go by number.
  const tagOf = (name: string) => `#${runs.findIndex(({ run }) => run === name) + 1}`;
  const arms = runs.flatMap(({ run, ...rest }) =>
    armRows(armCosts(rest)).map(([name, ...figures]) => [`${tagOf(run)} ${name}`, ...figures]),
  );
  const compared = betweenRuns.map((each) => ({
    ...each,
    arm: `${tagOf(each.run)} ${each.arm}`,
    against: `${tagOf(each.againstRun)} ${each.against}`,
  }));
  const sections = [
    { title: "Runs", sentences: [...runs.map(({ run }) => `${tagOf(run)} is ${run}`), ...unlikeNotes(runs)] },
    { title: "Arms", rows: [ARM_HEAD, ...arms] },
    ...differenceSections(compared, confidence),
  ];
  return [{ title: `${counted(runs.length, "run")} compared`, sections }, ...chapters];
}

export function unlikeNotes(runs: RunReport[]): string[] {
  const note = (what: string, all: string[]) => {
    const kinds = [...new Set(all)];
    return kinds.length > 1 ? [`The ${what} differ (${kinds.join(", ")}), so a gap between runs may be theirs.`] : [];
  };
  const judges = runs.flatMap(({ judges }) => judges);
  const data = runs.flatMap(({ benchmark }) => (benchmark ? benchmarkText(benchmark) : []));
  return [...note("judges", judges), ...note("data", data)];
}

function runChapter(report: RunReport, confidence: number): Chapter {
  const { run, k, benchmark, tasks, judge, arms, differences, byDomain, byPosition, stale } = report;
  const isGraded = arms.some((arm) => arm.graded > 0);
  const isEval = arms.some(({ name }) => name === "candidate");
  const costs = isEval
    ? "A task's cost is that of one rollout."
    : "Base's cost is that of one rollout; the others include the bases.";
  const figures: Section[] = [
    ...differenceSections(differences, confidence),
    { title: "By domain", rows: sliceRows("Domain", byDomain) },
    {
      title: "By position in the stream",
      rows: sliceRows("Position", byPosition),
      plot: byPosition.length > 1 ? { kind: "positions", bands: byPosition } : undefined,
    },
  ];
  const sections: Section[] = [
    { title: "Benchmark", sentences: benchmark && [benchmarkText(benchmark)] },
    {
      title: "Arms",
      rows: [ARM_HEAD, ...armRows(armCosts(report))],
      plot: isGraded ? { kind: "scores", arms } : undefined,
      sentences: [`${costs} Judging cost: ${costText(judge)}.`],
    },
    ...(isGraded ? figures : []),
    ...(report.thrift ? [thriftSection(report.thrift, confidence)] : []),
    { title: "Cautions", sentences: cautions(report) },
    { title: "Ungraded", items: ungradedItems(report) },
    { title: "Stale tasks", items: stale },
  ];
  return {
    title: `Run ${run}: ${counted(tasks.length, "task")}, ${isEval ? counted(k, "repeat") : `k = ${k}`}`,
    sections: sections.filter(isFilled),
  };
}

function thriftSection(thrift: ThriftReport, confidence: number): Section {
  const audits = thrift.lost.flatMap((each) => (each.pairs > 0 ? { ...each, label: `${each.arm} vs stopping` } : []));
  return {
    title: "What --thrifty saved and lost",
    ...(audits.length > 0 && { rows: differenceRows(audits, confidence) }),
    sentences: [savingsText(thrift), ...lossSentences(thrift)],
  };
}

function armRows(arms: ArmFigures[]): string[][] {
  return arms.map((arm) => {
    const fallbacks = [
      ...(arm.fellBack > 0 ? [counted(arm.fellBack, "stage")] : []),
      ...(arm.selectionFallbacks > 0 ? [counted(arm.selectionFallbacks, "selection")] : []),
    ];
    return [
      arm.name,
      percent(arm.score),
      percent(arm.allPass),
      String(arm.graded),
      String(arm.ungraded),
      costText(arm),
      arm.usdPerTask === null || (arm.unpricedCalls > 0 && arm.usd === 0) ? "-" : dollars(arm.usdPerTask),
      fallbacks.join(", ") || "0",
    ];
  });
}

function differenceSections(
  compared: (PairedDifference & { arm: string; against: string })[],
  confidence: number,
): Section[] {
  if (compared.length === 0) return [];
  const differences = compared.map((each) => ({ ...each, label: `${each.arm} vs ${each.against}` }));
  const allPass = differences.flatMap((each) => (each.allPass ? { ...each, ...each.allPass } : []));
  const score: Section = {
    title: "Paired differences in score",
    rows: differenceRows(differences, confidence),
    plot: { kind: "differences", differences, confidence },
    sentences: compared.map((each) => finding(each.arm, each.against, each)),
  };
  if (allPass.length === 0) return [score];
  const sentences = countNotes(allPass);
  return [
    score,
    { title: "Paired differences in all-pass rate", rows: differenceRows(allPass, confidence), sentences },
  ];
}

export function countNotes(differences: NamedDifference[]): string[] {
  return differences.flatMap((each) => (countNote(each) ? `${each.label}: ${countNote(each)}` : []));
}

export function differenceRows(differences: NamedDifference[], confidence: number): string[][] {
  const rows = differences.map((each) => [
    each.label,
    points(each.mean),
    intervalText(each),
    ...[each.pairs, each.wins, each.ties, each.losses].map(String),
    conclusionText(each),
  ]);
  const interval = `${confidenceText(confidence)} interval`;
  return [["Comparison", "Points", interval, "Tasks", "Wins", "Ties", "Losses", "Verdict"], ...rows];
}

/** A cell is a score, then its paired difference from base or the baseline, then its count if some task is ungraded. */
function sliceRows(heading: string, slices: Slice[]): string[][] {
  const names = (slices[0]?.arms ?? []).map(({ name }) => name);
  const control = names.includes("candidate") ? names[0] : "base";
  const head = names.map((name) => (name === control ? name : `${name} (vs ${control})`));
  const rows = slices.map(({ label, tasks, arms, differences }) => {
    const cells = arms.map(({ name, score, graded }) => {
      const gap = differences.find(({ arm, against }) => arm === name && against === control)?.mean ?? null;
      return `${percent(score)}${gap === null ? "" : ` (${points(gap)})`}${graded < tasks ? `, ${graded} graded` : ""}`;
    });
    return [label, String(tasks), ...cells];
  });
  return [[heading, "Tasks", ...head], ...rows];
}

function ungradedItems({ ungraded }: RunReport): string[] {
  return grouped(ungraded, ({ task }) => task).flatMap(([task, results]) =>
    grouped(results, ({ cause }) => cause).map(
      ([cause, alike]) => `${task} (${alike.map(({ arm }) => arm).join(", ")}): ${oneLine(cause, MAX_CAUSE_CHARS)}`,
    ),
  );
}
