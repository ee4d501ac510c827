// All that a page can ask, as `GET /api/<name>?…`. The browser takes its types from here.

import { z } from "zod";
import { Digest } from "../../events/digest.ts";
import { LibraryEntry } from "../../events/refine/library.ts";
import { getValue } from "../base/blobs/blobs.ts";
import { isMachineName } from "../outputs/charts/machines.ts";
import { machineSvg } from "../outputs/charts/svg.ts";
import { differences, harnessChanges } from "./change-views.ts";
import { content } from "./content-views.ts";
import { controlQueries } from "./control-routes.ts";
import type { Controls } from "./controls.ts";
import { edits } from "./edit-views.ts";
import { comparison, ENDINGS, ranking } from "./eval-views.ts";
import * as files from "./file-views.ts";
import { learning } from "./learn-views.ts";
import { library } from "./library-views.ts";
import * as log from "./log-views.ts";
import { ownMachineAt, runMachineAt, taskMachinesAt } from "./machine-views.ts";
import { runLister } from "./run-list.ts";
import * as whole from "./run-views.ts";
import { sides, verdicts } from "./sides-views.ts";
import { sent, task } from "./task-views.ts";
import * as trajectories from "./trajectory-views.ts";
import type { WatchedRun } from "./watched-run.ts";
import type { WatchedRuns } from "./watched-runs.ts";

const count = z.coerce.number().int().nonnegative();
const page = count.min(1).default(1);
const name = z.string().min(1);
const digest = Digest;
const OfRun = z.object({ run: name, at: count.optional() });

/** Gives the maker of a question about a run as it stood at the event `at`, or else as it stands now. */
function questionsOf(runs: WatchedRuns) {
  return function ofRun<Shape extends z.ZodRawShape, Answer>(
    shape: Shape,
    answer: (run: WatchedRun, at: number, asked: z.output<z.ZodObject<Shape>>) => Answer,
  ) {
    return async (query: unknown): Promise<Awaited<Answer>> => {
      const [{ run: name, at }, asked] = [OfRun.parse(query), z.object(shape).parse(query)];
      const run = await runs.open(name);
      return await answer(run, run.seqAt(at), asked);
    };
  };
}

/** Those about what a run has stored, which is the same at every event. */
function blobQueries(runs: WatchedRuns) {
  const ofRun = questionsOf(runs);
  return {
    lesson: ofRun({ digest }, ({ blobs }, _, { digest }) => getValue(blobs, LibraryEntry, digest)),
    folder: ofRun({ digest, page }, ({ blobs }, _, { digest, page }) => files.folder(blobs, digest, page)),
    text: ofRun({ digest, page, name: name.optional() }, ({ blobs }, _, { digest, page, name }) =>
      files.text(blobs, digest, page, name),
    ),
    content: ofRun({ digest, page, name }, ({ blobs }, _, { digest, page, name }) =>
      content(blobs, digest, name, page),
    ),
    pairs: ofRun({ left: digest.optional(), right: digest.optional(), page }, ({ blobs }, _, { left, right, page }) =>
      files.pairs(blobs, left, right, page),
    ),
    changes: ofRun({ before: digest, after: digest, page, faulted: z.string().default("") }, ({ blobs }, _, asked) =>
      harnessChanges(blobs, asked),
    ),
    differences: ofRun({ before: digest, after: digest, page, name }, ({ blobs }, _, asked) =>
      differences(blobs, asked),
    ),
    diff: ofRun({ before: digest, after: digest, page }, ({ blobs }, _, { before, after, page }) =>
      files.diff(blobs, before, after, page),
    ),
    trajectory: ofRun({ digest, page }, ({ blobs }, _, { digest, page }) =>
      trajectories.trajectory(blobs, digest, page),
    ),
    step: ofRun({ digest, number: count }, ({ blobs }, _, { digest, number }) =>
      trajectories.step(blobs, digest, number),
    ),
  };
}

export function queriesOf(runs: WatchedRuns, controls?: Controls) {
  const ofRun = questionsOf(runs);
  const listRuns = runLister(runs);
  const anyTask = name.optional();
  const only = z.enum(["ok", "failed", "active", "pending"]).optional();
  return {
    runs: (query: unknown) => listRuns(z.object({ page }).parse(query).page),
    overview: ofRun({}, whole.overview),
    tasks: ofRun({ page, find: z.string().optional(), only, launch: count.optional() }, whole.tasks),
    library: ofRun({ page, find: z.string().default("") }, library),
    report: ofRun({}, whole.report),
    gradesEdition: ofRun({}, async ({ grades }) => ({ edition: await grades.edition() })),
    comparison: ofRun({ launch: count.optional() }, (run, at, { launch }) => comparison(run, at, launch)),
    ranking: ofRun(
      { launch: count.optional(), page, find: z.string().optional(), only: z.enum(ENDINGS).optional() },
      ranking,
    ),
    sides: ofRun({ task: name, pass: count }, sides),
    verdicts: ofRun({ task: name, pass: count, repeat: count.min(1), page }, verdicts),
    learning: ofRun({}, learning),
    edits: ofRun({ page }, (run, at, { page }) => edits(run, at, page)),
    position: ofRun({ task: anyTask, pass: count.optional() }, log.position),
    seek: ofRun({ task: anyTask, pass: count.optional(), index: count }, (run, _, asked) =>
      log.seek(run, asked.index, asked),
    ),
    events: ofRun({ task: anyTask, pass: count.optional(), page }, (run, at, asked) =>
      log.events(run, at, asked.page, asked),
    ),
    event: ofRun({}, log.event),
    task: ofRun({ task: name, pass: count.optional() }, (run, at, asked) => task(run, at, asked.task, asked.pass)),
    sent: ofRun({ task: name, generation: count, call: name, attempt: count }, (run, _, asked) => sent(run, asked)),
    chart: async (query: unknown) => ({
      svg: await machineSvg(z.object({ machine: name.refine(isMachineName) }).parse(query).machine),
    }),
    runMachine: ofRun({}, runMachineAt),
    ownMachine: ofRun({}, ownMachineAt),
    taskMachines: ofRun({ task: name, pass: count.optional(), of: name.optional() }, taskMachinesAt),
    ...controlQueries(runs, controls),
    ...blobQueries(runs),
  };
}

type Queries = ReturnType<typeof queriesOf>;
export type Answers = { [Name in keyof Queries]: Awaited<ReturnType<Queries[Name]>> };
