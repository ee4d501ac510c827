// What an eval's result says and in which order. The terminal and Markdown each only lay it out.

import { grouped } from "../../base/lists.ts";
import { costText } from "../../base/money.ts";
import { figure, oneLine } from "../../base/wording.ts";
import { NOTE_KINDS } from "../../projections/notes.ts";
import { isFilled, type Section } from "../report/sections.ts";
import { percent, points } from "../report/wording.ts";
import { TIE_WIDTH } from "../statistics/bootstrap.ts";
import type { EvalArm, EvalResult, EvalTask } from "./eval-result.ts";
import {
  countingTasks,
  evidence,
  gateSentences,
  headline,
  nextSteps,
  reuseSentences,
  spendSentence,
} from "./wording.ts";

// Together these keep the Markdown within a comment on GitHub, whatever the tasks are called.
const MAX_BROKEN_ROWS = 10;
const MAX_LISTED = 5;
const MAX_ID_CHARS = 120;
const MAX_LINE_CHARS = 360;

/** Where and when a result is read. One that is stored leaves out what depends on those. */
export interface Reader {
  /** The run's results folder, as the reader would name it. */
  results: string;
  now: number;
}

export interface EvalAccount {
  headline: string;
  /** One with no title goes on from what is before it. */
  sections: Section[];
}

export const rest = (all: unknown[], shown: number) =>
  all.length > shown ? [`and ${figure(all.length - shown)} more`] : [];

const firstItems = (items: string[]) => [
  ...items.slice(0, MAX_LISTED).map((item) => oneLine(item, MAX_LINE_CHARS)),
  ...rest(items, MAX_LISTED),
];

function rolloutCells({ perRollout, unpricedCalls }: EvalArm): string[] {
  if (!perRollout) return ["-", "-", "-"];
  const { usd, tokens, seconds } = perRollout;
  return [costText({ usd, unpricedCalls }), tokens > 0 ? figure(Math.round(tokens)) : "-", `${seconds.toFixed(1)} s`];
}

export function sidesSection({ arms, by, status }: EvalResult, { now }: Partial<Reader>): Section {
  // A lead in an unfinished eval is not shown, so that nobody stops on it.
  const ifScored = (cell: string) => (by === "grades" && status === "done" ? [cell] : []);
  const rows = arms.map((arm) => [
    arm.name,
    oneLine(arm.harness, MAX_ID_CHARS),
    ...ifScored(percent(arm.score)),
    ...rolloutCells(arm),
    `${figure(arm.alwaysOnChars)} chars`,
  ]);
  return {
    title: "Sides, with cost, tokens and time per rollout",
    rows: [["Side", "Harness", ...ifScored("Score"), "Cost", "Tokens", "Time", "Always-on text"], ...rows],
    sentences: now === undefined ? [] : arms.flatMap((arm) => reuseSentences(arm, now)),
  };
}

function taskRows(tasks: EvalTask[], { by, arms }: EvalResult, { results }: Partial<Reader>): string[][] | undefined {
  if (tasks.length === 0) return undefined;
  const scored = by === "grades" ? arms.map(({ name }) => name) : [];
  const ifCompared = (cell: string) => (arms.length > 1 ? [cell] : []);
  const ifPlaced = (cell: string) => (results === undefined ? [] : [cell]);
  const rows = tasks.map((task) => [
    oneLine(task.id, MAX_ID_CHARS),
    ...scored.map((side) => percent(task[side])),
    ...ifCompared(points(task.difference)),
    ...ifPlaced(oneLine(`${results}/${task.outputs}`, MAX_LINE_CHARS)),
  ]);
  const sides = scored.map((side) => (side === "candidate" ? "Candidate" : "Baseline"));
  return [["Task", ...sides, ...ifCompared("Points"), ...ifPlaced("Outputs")], ...rows];
}

function taskSections(result: EvalResult, reader: Partial<Reader>): Section[] {
  const counting = countingTasks(result);
  const rowsOf = (tasks: EvalTask[], limit: number) => taskRows(tasks.slice(0, limit), result, reader);
  if (result.arms.length === 1) {
    const imperfect = counting.filter(({ candidate }) => (candidate ?? 1) < 1);
    const lowest = imperfect.sort((a, b) => (a.candidate ?? 0) - (b.candidate ?? 0));
    return [{ title: "Tasks that scored lowest", rows: rowsOf(lowest, MAX_LISTED) }];
  }
  const size = ({ difference }: EvalTask) => Math.abs(difference ?? 0);
  const moved = counting.filter((task) => size(task) > TIE_WIDTH).sort((a, b) => size(b) - size(a));
  const ids = new Set(result.gate?.broke);
  const [broke, others] = [moved.filter(({ id }) => ids.has(id)), moved.filter(({ id }) => !ids.has(id))];
  return [
    { title: "Tasks that broke", rows: rowsOf(broke, MAX_BROKEN_ROWS), sentences: rest(broke, MAX_BROKEN_ROWS) },
    { title: `${ids.size > 0 ? "Other tasks" : "Tasks"} that moved most`, rows: rowsOf(others, MAX_LISTED) },
  ];
}

/** An outage leaves many tasks out for one cause, which is said once. */
function leftOutItems({ tasks }: EvalResult): string[] {
  const leftOut = tasks.filter(({ leftOut }) => leftOut !== null);
  const causes = grouped(leftOut, ({ leftOut }) => leftOut ?? "");
  const items = causes.slice(0, MAX_LISTED).map(([cause, alike]) => {
    const ids = [...alike.slice(0, MAX_LISTED).map(({ id }) => oneLine(id, MAX_ID_CHARS)), ...rest(alike, MAX_LISTED)];
    return `${ids.join(", ")}: ${oneLine(cause, MAX_LINE_CHARS)}`;
  });
  const unlisted = causes.slice(MAX_LISTED).flatMap(([, alike]) => alike);
  return [...items, ...rest(unlisted, 0)];
}

/** Each kind has its own room, so that a common note cannot hide a rare one. */
function noteItems({ tasks }: EvalResult): string[] {
  const ofKind = (wanted: string) =>
    tasks.flatMap(({ id, notes }) =>
      notes.flatMap(({ kind, text }) => (kind === wanted ? `${oneLine(id, MAX_ID_CHARS)}: ${text}` : [])),
    );
  return NOTE_KINDS.map(ofKind).flatMap(firstItems);
}

export function remarkSections(result: EvalResult): Section[] {
  return [
    ...(result.status === "done" ? [{ title: "Left out", items: leftOutItems(result) }] : []),
    { title: "Worth knowing", items: noteItems(result) },
  ];
}

export function comparisonSections(result: EvalResult, reader: Partial<Reader>): Section[] {
  const ofTasks = result.status === "done" ? taskSections(result, reader) : [];
  return [sidesSection(result, reader), ...ofTasks, ...remarkSections(result)];
}

export function accountOf(result: EvalResult, reader: Reader): EvalAccount {
  const results = `Results: ${oneLine(reader.results, MAX_LINE_CHARS)}`;
  const closing = { title: "", sentences: [spendSentence(result), results, ...nextSteps(result)] };
  const sections: Section[] = [
    { title: "", sentences: [...evidence(result), ...gateSentences(result)] },
    ...(result.verdict === "unchanged" ? [] : [...comparisonSections(result, reader), closing]),
  ];
  return { headline: headline(result), sections: sections.filter(isFilled) };
}
