import type { Digest } from "../../events/digest.ts";
import { type Arm, CONTROL, type Mode, type PinnedTask, Role } from "../../events/refine/terms.ts";
import type { TaskEvent, TaskEventOf } from "../../events/task-events.ts";
import { decide } from "../../machines/decide.ts";
import { openPass } from "../../machines/pass.ts";
import { plannedCalls } from "../../machines/refine/labels.ts";
import type { CheckedBlobs } from "../base/blobs/blobs.ts";
import { mapAtMost } from "../base/concurrency.ts";
import { type LessonOf, libraryDigest, libraryFor, loggedLessons } from "../projections/refine/library.ts";
import { recallFrom } from "../projections/resume.ts";
import type { RunRecord } from "../projections/run-record.ts";
import { inputsFor, type Scope } from "../projections/scope.ts";
import { roundUsd } from "../projections/spend.ts";
import { mayKeepStale } from "../projections/staleness.ts";
import { maxUsdOf } from "./budget.ts";
import { admissionOf, type LibraryOf, libraryChanges } from "./intake.ts";
import type { LeakScreen } from "./leaks.ts";

const DOMAINS_AT_ONCE = 32;

export interface Range {
  min: number;
  max: number;
}

export interface PlannedTask {
  id: string;
  domain: string;
  /** `may run` depends on a result that is not in yet. */
  action: "reused" | "will run" | "may run";
  causes: string[];
  /** Repairs and retries come on top, and failed bases cut it short. */
  calls: Range;
}

export interface Plan {
  run: string;
  tasks: PlannedTask[];
  calls: Range;
  /** At this run's mean cost per role. Null while a role that is needed has no priced call to go by. */
  usd: Range | null;
  /** If every call spent its `maxUsd`. Null unless every agent has one. */
  ceilingUsd: number | null;
  spentUsd: number;
  budgetUsd: number | null;
}

export interface Readers {
  blobs: CheckedBlobs;
  leaks: LeakScreen;
}

type Counts = Record<Role, number>;

interface Outlook {
  task: Omit<PlannedTask, "calls">;
  min: Counts;
  max: Counts;
  /** The modes whose lesson is certain, with that lesson. */
  lessons: Map<Mode, Digest | null>;
}

function countsOf(count: (role: Role) => number): Counts {
  return Object.fromEntries(Role.options.map((role) => [role, count(role)])) as Counts;
}

const NONE = countsOf(() => 0);

/** Runs the real machines on earlier results alone, until they ask for what is not there. */
function rehearse(
  record: RunRecord,
  scope: Scope,
  opened: TaskEventOf<"pass.opened">,
  libraryOf: LibraryOf,
): TaskEvent[] {
  const { generation, inputs, damaged } = opened;
  const recall = recallFrom(record.tasks.get(inputs.task.id), scope.pins, damaged);
  const pins = inputs.modes.map((mode): TaskEvent => {
    return { type: "library.pinned", generation, mode, library: libraryDigest(libraryOf(mode)) };
  });
  const events: TaskEvent[] = [];
  for (
    let next = decide(openPass(opened), pins, 0, recall);
    next.events.length > 0;
    next = decide(next.pass, [], 0, recall)
  ) {
    events.push(...next.events);
  }
  return events;
}

/** `doubts` names, by mode, an earlier task whose lesson may yet change. */
async function outlookOf(
  { blobs, leaks }: Readers,
  record: RunRecord,
  scope: Scope,
  pinned: PinnedTask,
  libraryOf: LibraryOf,
  doubts: Map<Mode, string>,
): Promise<Outlook> {
  const { id, domain } = pinned;
  const planned = plannedCalls(scope.pins);
  const task = record.tasks.get(id);
  const admission = await admissionOf(blobs, scope, pinned, task, libraryOf, leaks);
  const causes = admission.type === "pass.opened" ? admission.reasons : ["it is unfinished"];
  if (!task?.pass)
    return { task: { id, domain, action: "will run", causes }, min: planned, max: planned, lessons: new Map() };

  const stands = admission.type === "pass.kept" && task.pass.status !== null;
  if (stands && (doubts.size === 0 || mayKeepStale(task.pass, scope.pins))) {
    const lessons = new Map(scope.pins.modes.map((mode) => [mode, loggedLessons(record)(id, mode)]));
    return { task: { id, domain, action: "reused", causes: admission.stale }, min: NONE, max: NONE, lessons };
  }

  const inputs = inputsFor(scope, pinned);
  const events = rehearse(
    record,
    scope,
    { damaged: [], ...admission, type: "pass.opened", inputs, reasons: [] },
    libraryOf,
  );
  const certain = (mode: Arm | "base") => mode === "base" || mode === CONTROL || !doubts.has(mode);
  const requested = events.filter((event) => event.type === "call.requested");
  const reused = events
    .filter((event) => event.type === "call.reused")
    .filter(({ call, mode }) => certain(mode) && !call.endsWith("/repair"));
  const endings = events.filter((event) => event.type === "mode.ended").filter(({ mode }) => certain(mode));
  const lessons = new Map(endings.map(({ mode, lesson }) => [mode, lesson]));
  const min = countsOf((role) => requested.filter((call) => call.role === role).length);
  const max = countsOf((role) =>
    Math.max(planned[role] - reused.filter((call) => call.role === role).length, min[role]),
  );
  if (requested.length > 0) {
    const all = new Set([...causes, ...(await libraryChanges(blobs, scope, task.pass, libraryOf))]);
    return { task: { id, domain, action: "will run", causes: [...all] }, min, max, lessons };
  }
  if (doubts.size === 0) return { task: { id, domain, action: "reused", causes: [] }, min, max: NONE, lessons };
  const waitsFor = [...new Set(doubts.values())].map((earlier) => `the lesson of ${earlier} may change`);
  return { task: { id, domain, action: "may run", causes: waitsFor }, min, max, lessons };
}

function weigh(counts: Counts[], weight: (role: Role) => number): number {
  const total = (role: Role) => counts.reduce((sum, count) => sum + count[role], 0);
  return roundUsd(Role.options.reduce((sum, role) => (total(role) === 0 ? sum : sum + total(role) * weight(role)), 0));
}

function rangeOf(outlooks: Outlook[], weight: (role: Role) => number): Range {
  return {
    min: weigh(
      outlooks.map(({ min }) => min),
      weight,
    ),
    max: weigh(
      outlooks.map(({ max }) => max),
      weight,
    ),
  };
}

/** What a launch would do. It spends and records nothing. */
export async function planOf(readers: Readers, record: RunRecord, scope: Scope): Promise<Plan> {
  const outlooks = new Map<string, Outlook>();
  const lessonOf: LessonOf = (task, mode) => {
    const certain = outlooks.get(task)?.lessons;
    return certain?.has(mode) ? (certain.get(mode) ?? null) : loggedLessons(record)(task, mode);
  };
  await mapAtMost(DOMAINS_AT_ONCE, [...scope.domains.values()], async (tasks) => {
    const doubts = new Map<Mode, string>();
    for (const task of tasks) {
      const outlook = await outlookOf(
        readers,
        record,
        scope,
        task,
        (mode) => libraryFor(record, scope, task, mode, lessonOf),
        doubts,
      );
      outlooks.set(task.id, outlook);
      const unsure = scope.pins.library ? scope.pins.modes.filter((mode) => !outlook.lessons.has(mode)) : [];
      for (const mode of unsure) if (!doubts.has(mode)) doubts.set(mode, task.id);
    }
  });
  const all = [...scope.domains.values()].flat().flatMap(({ id }) => outlooks.get(id) ?? []);
  const usd = rangeOf(all, (role) => {
    const tally = record.ledger.byRole.get(role);
    // Where an attempt was assumed to cost its maximum, the budget counted that too.
    return tally && (tally.usd > 0 || tally.freeCalls > 0) ? tally.usd / tally.calls : Number.NaN;
  });
  const capped = Object.values(scope.pins.agents).every(({ maxUsd }) => maxUsd !== undefined);
  return {
    run: record.name,
    tasks: all.map((outlook) => ({ ...outlook.task, calls: rangeOf([outlook], () => 1) })),
    calls: rangeOf(all, () => 1),
    usd: Number.isNaN(usd.max) ? null : usd,
    ceilingUsd: capped ? rangeOf(all, (role) => maxUsdOf(scope, role)).max : null,
    spentUsd: record.ledger.total.usd,
    budgetUsd: scope.pins.budgetUsd,
  };
}
