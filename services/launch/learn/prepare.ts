import { type Digest, digestOf } from "../../../events/digest.ts";
import { LearnPins } from "../../../events/learn/events.ts";
import { keyOfPart } from "../../../events/learn/parts.ts";
import { LEARN, LEARNING, LEARNING_REQUEST, LEARNING_TASK } from "../../../events/learn/terms.ts";
import type { SharedLessons } from "../../../events/refine/library.ts";
import { AgentName } from "../../../events/refine/terms.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { agentDigest } from "../../../machines/call-key.ts";
import { putText, putValue } from "../../base/blobs/blobs.ts";
import { putFiles } from "../../base/blobs/folder.ts";
import { refusal } from "../../base/refusal.ts";
import { learnLaunchOf } from "../../projections/learn/record.ts";
import type { RunRecord } from "../../projections/run-record.ts";
import { loadPrompts } from "../../roles/prompts/load.ts";
import { sourceOf } from "../../tasks/sources.ts";
import { readSplitFile } from "../../tasks/split-file.ts";
import type { TaskSource } from "../../tasks/task-source.ts";
import { checkGate, deciderFor } from "../compare/prepare.ts";
import { type Project, pinPrompts, taskSwitches, type Writers } from "../project.ts";
import { editSwitches } from "../refine/edit-rules.ts";
import { prepareLaunch } from "../refine/prepare.ts";
import { stemOf } from "../run-name.ts";
import type { Location } from "../settings/location.ts";
import type { Settings } from "../settings/settings.ts";
import { goingOn } from "./conduct.ts";
import type { LearnChoice } from "./options.ts";
import type { Course } from "./parts.ts";
import { type practisedIn, storePractice } from "./practice.ts";
import { splitTasks } from "./split.ts";

/** What of an earlier run is the first round's practice. */
export interface BorrowedPractice {
  run: string;
  tasks: PinnedTask[];
  practice: ReturnType<typeof practisedIn>;
}

/** What a learning takes from the store. */
export interface LearningSoFar {
  record: RunRecord;
  /** Every task that this run has trained on. */
  trained: PinnedTask[];
  borrowed: BorrowedPractice | undefined;
  shared: SharedLessons;
}

export interface PreparedLearning extends Omit<Project, "pin"> {
  run: string;
  needsJudge: boolean;
  /** Stores all that the learning reads. */
  pin(writers: Writers, soFar: LearningSoFar): Promise<Course>;
}

/** What the outcomes of parts depend on, beyond the parts themselves. */
function essenceOf({ split, prompts, rules, by, from, agents, solver, ...pins }: LearnPins): Digest {
  const { k, modes, pool, ablate, library, libraryName, thrifty, editRules } = pins;
  const ofPractice = {
    k,
    modes,
    pool,
    ablate,
    library,
    libraryName,
    thrifty,
    editRules,
    components: solver.components,
  };
  const agentDigests = AgentName.options.map((name) => agentDigest(agents[name]));
  return digestOf({ train: split.train, prompts, rules, by, from, agentDigests, ...ofPractice });
}

/** A test with `--fresh` that was stopped before its end goes on, and is not paid for twice. */
function drawOf(record: RunRecord, fresh: boolean): number {
  const last = learnLaunchOf(record)?.pins.draw ?? 0;
  const hasServed = record.launches.some(
    ({ pins }) =>
      !pins.partOf &&
      (pins as LearnPins).draw === last &&
      Object.values((pins as LearnPins).outcomes).some(({ kind }) => kind === "tested"),
  );
  return fresh && hasServed ? last + 1 : last;
}

/** Makes every check that needs no server and no model, so that bad input is refused before any spend. */
export async function prepareLearning(
  { location, notice }: { location: Location; notice(line: string): void },
  given: Settings,
  choice: LearnChoice,
  source: TaskSource = sourceOf(given, location.environment),
): Promise<PreparedLearning> {
  const settings: Settings = {
    ...given,
    split: "all",
    control: false,
    keepStale: false,
    thrifty: given.thrifty ?? true,
  };
  const run = location.run ?? `${stemOf(source.name)}-learn`;
  const refining = await prepareLaunch({ ...location, run }, settings, source, notice);
  const { stream } = refining;
  if (stream.some(({ id }) => id === LEARNING))
    throw refusal(`task "${LEARNING}"`, "has the name of learn's own task; rename it");
  const { by, needsJudge } = await deciderFor(source, stream, choice);
  const switches = { ...editSwitches({ ...settings, general: true }, refining.harness), ...taskSwitches(settings) };
  const templates = await loadPrompts(["distil", "compare"], settings.prompts, undefined, switches);
  const { splitFile } = settings;
  const listed = splitFile ? { file: splitFile, ...(await readSplitFile(splitFile, source)) } : undefined;

  async function pin(writers: Writers, { record, trained, borrowed, shared }: LearningSoFar): Promise<Course> {
    const { blobs } = writers;
    const { pins: ofRefine, tasks } = await refining.pin(writers);
    const practised = [
      { tasks: trained, where: "that this run has trained on" },
      { tasks: borrowed?.tasks ?? [], where: `in run "${borrowed?.run}"` },
    ];
    const { testShare, confidence, repeats, failOn = null, rounds, candidates, maxGrowth } = choice;
    const { train, test } = await splitTasks(
      tasks,
      { testShare, listed, practised, repository: source.repository },
      confidence,
    );
    checkGate(choice, by, test.length);
    await Promise.all([putText(blobs, LEARNING_REQUEST), putFiles(blobs, new Map())]);
    const pins = LearnPins.parse({
      ...ofRefine,
      method: LEARN,
      isInterim: true,
      tasks: await putValue(blobs, [LEARNING_TASK]),
      inRepository: source.repository !== undefined,
      by,
      repeats,
      confidence,
      failOn,
      draw: drawOf(record, choice.fresh),
      rounds,
      candidates,
      maxGrowth,
      outcomes: {},
      thrifty: ofRefine.thrifty && { audits: false },
      prompts: { ...ofRefine.prompts, ...(await pinPrompts(blobs, templates)) },
      split: { train: await putValue(blobs, train), test: await putValue(blobs, test) },
      from: borrowed?.run ?? null,
    });
    const last = learnLaunchOf(record)?.pins;
    const outcomes = last && essenceOf(last) === essenceOf(pins) ? goingOn(last).outcomes : {};
    if (borrowed)
      outcomes[keyOfPart({ step: "practise", round: 1, current: pins.harness })] = await storePractice(
        blobs,
        borrowed.practice,
      );
    const unseen = new Set(test.map(({ id }) => id));
    return { pins: { ...pins, outcomes }, train, test, shared: shared.filter(({ task }) => !unseen.has(task)) };
  }

  return { ...refining, needsJudge, pin };
}
