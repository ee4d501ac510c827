// A learning's result, as a function of its two logs and their blobs.
import { z } from "zod";
import type { Digest } from "../../../events/digest.ts";
import type { DistillingEnded, LearnLaunch, LearnPins } from "../../../events/learn/events.ts";
import { Batch } from "../../../events/learn/practice.ts";
import { sayOfLearn } from "../../../events/learn/reasons.ts";
import { PinnedTask } from "../../../events/task.ts";
import { isCandidateOf } from "../../../machines/learn/context.ts";
import { type BlobReader, getText, getValue } from "../../base/blobs/blobs.ts";
import { type Files, getFiles } from "../../base/blobs/folder.ts";
import { alwaysOnChars } from "../../harness/always-on.ts";
import { withOwnPaths } from "../../harness/layouts/own-diff.ts";
import { textsOf } from "../../harness/texts.ts";
import { compareMethod } from "../../projections/compare/method.ts";
import type { CompareRecord, CompareScope } from "../../projections/compare/record.ts";
import type { Grades } from "../../projections/grade/grades.ts";
import { learnMethod } from "../../projections/learn/method.ts";
import { type LearnPass, learnPassOf, testsOf } from "../../projections/learn/record.ts";
import type { RunRecord } from "../../projections/run-record.ts";
import { newScope } from "../../projections/scope.ts";
import { type LaunchStanding, summarizeSpend } from "../../projections/summary.ts";
import { evaluationOf } from "../eval/evaluation.ts";
import { uncompared } from "../eval/uncompared.ts";
import type { LearnCandidate, LearnedEdit, LearnResult, LearnRound } from "./learn-result.ts";

export interface LearningRun {
  record: RunRecord;
  blobs: BlobReader;
  launch: LearnLaunch;
}

export async function splitOf(
  blobs: BlobReader,
  { split }: LearnPins,
): Promise<Record<"train" | "test", PinnedTask[]>> {
  const listAt = (digest: Digest) => getValue(blobs, z.array(PinnedTask), digest);
  return { train: await listAt(split.train), test: await listAt(split.test) };
}

/** The test that counts: the latest, once the latest of learn's launches has come to it. */
export async function testScopeOf({ record, blobs, launch }: LearningRun): Promise<CompareScope | undefined> {
  const test = testsOf(record).at(-1);
  const isTested = learnPassOf(record)?.parts.some(({ part }) => part.step === "test");
  if (!test || !(isTested || test.launch > launch.launch)) return undefined;
  return newScope(compareMethod, test.launch, test.pins, (await splitOf(blobs, launch.pins)).test);
}

function roundOf({ inputs, parts, stages, wanted }: LearnPass, round: number, practised: number): LearnRound {
  const races = [...parts, ...(wanted ? [{ part: wanted, outcome: undefined }] : [])].flatMap(({ part, outcome }) =>
    "candidates" in part && part.round === round
      ? [{ ...part, winner: outcome?.kind === "raced" ? outcome.winner : undefined }]
      : [],
  );
  function endingOf({ label, start, harness, error }: DistillingEnded): LearnCandidate["ending"] {
    const last = races.findLast(({ candidates }) => candidates.some((candidate) => candidate.label === label));
    if (!last) return error ? "fell-back" : harness === start ? "unchanged" : "repeated";
    if (last.winner === undefined) return "racing";
    return last.winner === label ? "adopted" : last.step === "final" ? "lost-final" : "lost-heat";
  }
  const candidates = stages
    .filter((stage) => isCandidateOf(inputs, round, stage))
    .map((stage) => ({ label: stage.label, ending: endingOf(stage), error: stage.error && sayOfLearn(stage.error) }))
    .sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
  return {
    round,
    practised,
    candidates,
    adopted: candidates.find(({ ending }) => ending === "adopted")?.label ?? null,
  };
}

/** A line of the notes is an edit. Only tasks that were really practised count as its support. */
function editsIn(notes: string, practised: string[]): Pick<LearnedEdit, "text" | "tasks">[] {
  const lines = notes.split("\n").map((line) => line.replace(/^\s*(?:[-*•]|\d+[.)])\s+/, "").trim());
  return lines
    .filter((line) => /[\p{L}\p{N}]/u.test(line))
    .map((line) => {
      const label = [...line.matchAll(/\btasks?\**:/gi)].at(-1);
      const text = label ? line.slice(0, label.index).replace(/(?<![\s(])[\s(]+$/, "") : line;
      const named = label ? line.slice(label.index + label[0].length) : line;
      const isNamed = (id: string) =>
        named
          .split(id)
          .some(
            (after, index, parts) =>
              index > 0 && !/^[\p{L}\p{N}_/-]/u.test(after) && !/[\p{L}\p{N}_-]$/u.test(parts[index - 1] ?? ""),
          );
      return { text: text || line, tasks: practised.filter(isNamed) };
    });
}

async function editsOf(blobs: BlobReader, own: Files, pass: LearnPass | undefined): Promise<LearnedEdit[]> {
  if (!pass?.learned) return [];
  const learned = await getFiles(blobs, pass.learned.harness);
  const edits: LearnedEdit[] = [];
  for (const { round, label, notes } of pass.learned.adopted) {
    const batches = pass.parts.flatMap(({ part, outcome }) =>
      outcome.kind === "practised" && part.step === "practise" && part.round === round ? outcome.batches : [],
    );
    const practised = (await Promise.all(batches.map((batch) => getValue(blobs, Batch, batch))))
      .flat()
      .map(({ task }) => task.id);
    edits.push(
      ...editsIn(notes ? await getText(blobs, notes) : "", [...new Set(practised)]).map(({ text, tasks }) => ({
        round,
        label,
        text: withOwnPaths(text, own, learned),
        tasks,
      })),
    );
  }
  return edits;
}

/** `standing` says how the whole learning stands. */
export async function learningOf(run: LearningRun, grades: Grades, standing: LaunchStanding): Promise<LearnResult> {
  const { record, blobs, launch } = run;
  const { pins } = launch;
  const pass = learnPassOf(record);
  const [split, scope] = [await splitOf(blobs, pins), await testScopeOf(run)];
  const summary = {
    run: record.name,
    ...standing,
    spend: summarizeSpend(record, newScope(learnMethod, launch.launch, pins, [])),
    tasks: [],
  };
  const ownFiles = await getFiles(blobs, pins.harness);
  const own = { name: "your harness", alwaysOnChars: alwaysOnChars(textsOf(ownFiles)) };
  const test = scope
    ? evaluationOf({ record: record as CompareRecord, scope }, grades, summary)
    : uncompared({ ...pins, described: [own, own] }, summary);
  const tested = testsOf(record).flatMap(({ pins }) => pins.entrants[0]?.harness ?? []);
  return {
    ...test,
    split: { train: split.train.map(({ id }) => id), test: split.test.map(({ id }) => id) },
    rounds: (pass?.parts ?? []).flatMap(({ part, outcome }) =>
      pass && part.step === "practise" && outcome.kind === "practised" ? roundOf(pass, part.round, outcome.tasks) : [],
    ),
    step: pass?.learned ? null : (pass?.wanted?.step ?? (pass?.parts.length ? "distil" : "practise")),
    isCutShort: pins.lastAffordableRound !== undefined,
    harnesses: { own: pins.harness, learned: pass?.learned?.harness ?? null },
    edits: await editsOf(blobs, ownFiles, pass),
    harnessesTested: new Set(tested).size,
  };
}
