import { ComparePins } from "../../../events/compare/events.ts";
import { COMPARE, ComparePrompt, type DecidedBy, Side } from "../../../events/compare/terms.ts";
import type { Digest } from "../../../events/digest.ts";
import { sayOfGrade } from "../../../events/grade/reasons.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { digestsOnly } from "../../base/blobs/digests.ts";
import { putFiles } from "../../base/blobs/folder.ts";
import { refusal } from "../../base/refusal.ts";
import { counted } from "../../base/wording.ts";
import { alwaysOnChars } from "../../harness/always-on.ts";
import { textsOf } from "../../harness/texts.ts";
import { minTasksAt } from "../../outputs/statistics/difference.ts";
import { gateCanFail } from "../../outputs/statistics/worse-gate.ts";
import { latestLaunch, launchNumber, type RunRecord } from "../../projections/run-record.ts";
import { loadPrompts } from "../../roles/prompts/load.ts";
import { sourceOf } from "../../tasks/sources.ts";
import { taskStream } from "../../tasks/stream.ts";
import type { TaskRef, TaskSource } from "../../tasks/task-source.ts";
import { whyUngradable } from "../grade/examination.ts";
import { openProject, type Project, pinPrompts, taskSwitches, type Writers } from "../project.ts";
import { checkRunName, stemOf } from "../run-name.ts";
import type { Location } from "../settings/location.ts";
import type { Settings } from "../settings/settings.ts";
import { type Contender, contenderOf } from "./contenders.ts";
import type { EvalChoice } from "./options.ts";

export interface LastEval {
  record: RunRecord;
  /** Its rollouts or its grading were stopped before their end. */
  isUnfinished: boolean;
}

export interface PreparedComparison extends Omit<Project, "pin"> {
  run: string;
  by: DecidedBy;
  /** The candidate, and then the baseline if there is one. */
  contenders: Contender[];
  isUnchanged: boolean;
  /** Whether grading will take a judge's model. */
  needsJudge: boolean;
  /** Stores all that the launch reads, but for the tasks in `stored`. */
  pin(writers: Writers, last: LastEval, stored?: PinnedTask[]): Promise<{ pins: ComparePins; tasks: PinnedTask[] }>;
}

/** The first task that cannot be graded, and whether any takes a model. */
async function surveyGrading(source: TaskSource, stream: TaskRef[]) {
  let [ungradable, needsJudge]: [string | undefined, boolean] = [undefined, false];
  for (const task of stream) {
    const rubric = await source.rubric?.(task);
    const reason = whyUngradable(rubric);
    // A rubric that was meant to grade must not turn the comparison over to the selector in silence.
    if (reason && rubric) throw refusal(task.id, sayOfGrade(reason));
    if (reason) ungradable ??= task.id;
    needsJudge ||= Boolean(rubric && !rubric.check && rubric.criteria.length > 0);
  }
  return { ungradable, needsJudge };
}

function deciderOf({ by, against }: EvalChoice, ungradable: string | undefined): DecidedBy {
  const lacking = `${ungradable} has nothing to grade by`;
  if (by === "grades" && ungradable) throw refusal("--by grades", `${lacking}; give it grading, or pass --by selector`);
  if (against !== undefined) return by ?? (ungradable ? "selector" : "grades");
  if (by === "selector" || ungradable) {
    throw refusal(
      "--against",
      `is missing, and ${by ? "a selector needs two harnesses" : lacking}; name a folder, git:REF or none`,
    );
  }
  return "grades";
}

export async function deciderFor(
  source: TaskSource,
  stream: TaskRef[],
  choice: EvalChoice,
): Promise<{ by: DecidedBy; needsJudge: boolean }> {
  const { ungradable, needsJudge } =
    choice.by === "selector" ? { ungradable: undefined, needsJudge: false } : await surveyGrading(source, stream);
  const by = deciderOf(choice, ungradable);
  return { by, needsJudge: by === "grades" && needsJudge };
}

export function checkGate({ failOn, against, repeats, confidence }: EvalChoice, by: DecidedBy, tasks: number): void {
  if (!failOn) return;
  if (against === undefined) throw refusal("--fail-on", "needs something to compare with; add --against");
  if (gateCanFail({ failOn, by, tasks, repeats, confidence })) return;
  const sample = `${counted(tasks, "task")} and ${counted(repeats, "repeat")}`;
  const problem =
    failOn === "worse"
      ? `with ${sample} it could never fail; add tasks or --repeats`
      : `with ${counted(tasks, "task")} it could never pass; it takes at least ${minTasksAt(confidence)}`;
  throw refusal(`--fail-on ${failOn}`, `${problem}, or a lower --confidence`);
}

/** `--fresh` gives both harnesses a new draw. One that was stopped before its end goes on, and is not paid for twice. */
function drawsFor({ record, isUnfinished }: LastEval, harnesses: Digest[], fresh: boolean): ComparePins["draws"] {
  const last = latestLaunch(record)?.pins as ComparePins | undefined;
  const draws = { ...last?.draws };

  const drawn = isUnfinished && last?.fresh ? last.entrants.map(({ harness }) => harness) : [];
  for (const harness of fresh ? harnesses : []) if (!drawn.includes(harness)) draws[harness] = launchNumber(record) + 1;
  return draws;
}

/** Makes every check that needs no server and no model, so that bad input is refused before any spend. */
export async function prepareComparison(
  { location, cwd, notice }: { location: Location; cwd: string; notice(line: string): void },
  settings: Settings,
  choice: EvalChoice,
  source: TaskSource = sourceOf(settings, location.environment),
): Promise<PreparedComparison> {
  const run = checkRunName(location.run ?? `${stemOf(source.name)}-eval`);
  const stream = await taskStream(source, settings);
  const { by, needsJudge } = await deciderFor(source, stream, choice);
  if (choice.failOn && settings.detach) throw refusal("--fail-on", "must wait for the result; remove --detach");
  checkGate(choice, by, stream.length);
  const { solver, selector } = settings.agents;
  const agents = { solver, ...(by === "selector" && { selector }) };
  const project = await openProject<string>(location, settings, source, agents, notice);
  const surroundings = { settings, source, cwd, location, notice };
  const contenders = [await contenderOf("--harness", choice.harness, surroundings)];
  if (choice.against !== undefined) contenders.push(await contenderOf("--against", choice.against, surroundings));
  const [candidate, baseline] = await Promise.all(contenders.map(({ files }) => putFiles(digestsOnly, files)));
  const prompts = await loadPrompts(ComparePrompt.options, settings.prompts, undefined, taskSwitches(settings));

  async function pin(writers: Writers, last: LastEval, stored?: PinnedTask[]) {
    const { pins, tasks, blobs } = await project.pin(writers, project.stream, stored);
    const harnesses = await Promise.all(contenders.map(({ files }) => putFiles(blobs, files)));
    const { repeats, confidence, failOn = null, fresh } = choice;
    const draws = drawsFor(last, harnesses, fresh);
    const own = {
      method: COMPARE,
      keepStale: false,
      entrants: harnesses.map((harness, index) => ({ side: Side.options[index], harness, draw: draws[harness] ?? 0 })),
      described: contenders.map(describeContender),
      prompts: await pinPrompts(blobs, prompts),
      rules: source.rules,
    };
    return {
      pins: ComparePins.parse({ ...pins, ...own, repeats, by, confidence, failOn, fresh, draws, selector }),
      tasks,
    };
  }

  return { ...project, run, by, contenders, isUnchanged: candidate === baseline, needsJudge, pin };
}

export function describeContender({ name, files }: Contender): ComparePins["described"][number] {
  return { name, alwaysOnChars: alwaysOnChars(textsOf(files)) };
}
