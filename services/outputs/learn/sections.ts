// What a learning's result says and in which order: an eval's sections for its test, and its own around them.
import { spendText } from "../../base/money.ts";
import { counted, oneLine } from "../../base/wording.ts";
import { comparisonSections, type EvalAccount, type Reader, rest } from "../eval/sections.ts";
import { isUnderWay, nextSteps, wholeSpend } from "../eval/wording.ts";
import { isFilled, type Section } from "../report/sections.ts";
import type { LearnedEdit, LearnResult } from "./learn-result.ts";
import { ENDINGS, learnEvidence, learnHeadline, whatNext } from "./wording.ts";

export const LEARNED_FOLDER = "learned";
export const LEARNED_DIFF = "harness.diff";

// Together with an eval's limits these keep the Markdown within a comment on GitHub.
const MAX_EDITS_LISTED = 20;
const MAX_EDIT_CHARS = 400;
const MAX_SUPPORT_LISTED = 8;
const MAX_SUPPORT_CHARS = 80;
const MAX_CANDIDATE_ROWS = 24;
const MAX_ERROR_CHARS = 200;

function editItem({ text, tasks }: LearnedEdit): string {
  const ids = tasks.slice(0, MAX_SUPPORT_LISTED).map((id) => oneLine(id, MAX_SUPPORT_CHARS));
  const support =
    tasks.length > 0
      ? `from ${counted(tasks.length, "task")}: ${[...ids, ...rest(tasks, MAX_SUPPORT_LISTED)].join(", ")}`
      : "it names no practised task";
  return `${oneLine(text, MAX_EDIT_CHARS)} (${support})`;
}

function editsSection({ edits, harnesses }: LearnResult): Section {
  const isLearned = harnesses.learned !== null && harnesses.learned !== harnesses.own;
  return {
    title: "Edits, in the distiller's own words",
    sentences: isLearned && edits.length === 0 ? ["The distiller left no notes, so only the diff tells."] : [],
    items: [...edits.slice(0, MAX_EDITS_LISTED).map(editItem), ...rest(edits, MAX_EDITS_LISTED)],
  };
}

function candidatesSection({ rounds, split, step }: LearnResult): Section {
  const rows = rounds.flatMap(({ round, candidates }) =>
    candidates.map(({ label, ending, error }) => [
      String(round),
      label,
      `${ENDINGS[ending]}${error ? `: ${oneLine(error, MAX_ERROR_CHARS)}` : ""}`,
    ]),
  );
  const gaps = rounds
    .filter(({ practised }) => practised < split.train.length)
    .map(({ round, practised }) => `Round ${round} had the practice of only ${counted(practised, "task")}.`);
  // The round that is being distilled has no candidate yet. Where no round has one, the headline says so.
  const barren = (step === "distil" ? rounds.slice(0, -1) : rounds)
    .filter(({ candidates }) => candidates.length === 0 && rows.length > 0)
    .map(({ round }) => `Round ${round} had no candidate: its practice found nothing to learn.`);
  return {
    title: `Candidates, from ${counted(split.train.length, "training task")}`,
    rows: rows.length > 0 ? [["Round", "Candidate", "Outcome"], ...rows.slice(0, MAX_CANDIDATE_ROWS)] : undefined,
    sentences: [...rest(rows, MAX_CANDIDATE_ROWS), ...barren, ...gaps],
  };
}

function accountWith(result: LearnResult, reader: Partial<Reader>, closing: string[]): EvalAccount {
  const sections = [
    { title: "", sentences: learnEvidence(result) },
    editsSection(result),
    candidatesSection(result),
    ...(result.tasks.length > 0 ? comparisonSections(result, reader) : []),
    { title: "", sentences: closing },
  ];
  return { headline: learnHeadline(result), sections: sections.filter(isFilled) };
}

/** A run that was imported, or made on another machine, has no `learned/` here. */
type LearnReader = Reader & { isWritten?: boolean };

function nextStepsOf(result: LearnResult, { results, isWritten = true }: LearnReader): string[] {
  if (isUnderWay(result)) return ['"harness2 pause" stops it, and keeps all that is finished.'];
  return result.verdict === null ? nextSteps(result) : whatNext(result, `${results}/${LEARNED_FOLDER}`, isWritten);
}

export function learnAccountOf(result: LearnResult, reader: LearnReader): EvalAccount {
  return accountWith(result, reader, [
    `Spent on all steps: ${wholeSpend(result.spend)}.`,
    ...nextStepsOf(result, reader),
  ]);
}

/** For `report.md`. It says nothing that depends on where or when it is read. */
export function lastingAccountOf(result: LearnResult): EvalAccount {
  const cost = `Learning cost ${spendText({ ...result.spend, budgetUsd: null })}, with its test and all grading.`;
  return accountWith(result, {}, [cost]);
}
