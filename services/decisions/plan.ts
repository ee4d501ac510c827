import { agentFor } from "../../events/launch.ts";
import { distinctReasons, type Reason } from "../../events/reason.ts";
import { because } from "../../events/reasons.ts";
import { WorkRole } from "../../events/role.ts";
import type { PinnedTask } from "../../events/task.ts";
import { isEvent, type TaskEvent, type TaskEventOf } from "../../events/task-events.ts";
import { decide } from "../../machines/decide.ts";
import { fewestCallsOf, outlineOf } from "../../machines/outline.ts";
import { openPass } from "../../machines/pass.ts";
import type { CallRequest } from "../../machines/wants.ts";
import { mapAtMost } from "../base/concurrency.ts";
import type { RunRecord } from "../projections/run-record.ts";
import { inputsFor, type Scope } from "../projections/scope.ts";
import { isOfMethod, type TaskRecord } from "../projections/task-record.ts";
import { maxUsdOf } from "./budget.ts";
import { type Basis, basisOf, type CostsElsewhere, costsIn, type Range, rangeOfSums, usdOf } from "./forecast.ts";
import { intakeOf, type Readers, supplierFor } from "./intake.ts";
import { policyOf } from "./methods.ts";
import type { Supplier, Supply } from "./policy.ts";
import { mayKeepStale, recallFrom, stalenessOf } from "./resume.ts";

const DOMAINS_AT_ONCE = 32;

export interface PlannedTask {
  id: string;
  domain: string;
  /** `may run` depends on a result that is not in yet. */
  action: "reused" | "will run" | "may run";
  causes: string[];
  causeCodes: Reason[];
  /** Repairs and retries come on top, and failed bases cut it short. */
  calls: Range;
}

export interface Plan {
  run: string;
  tasks: PlannedTask[];
  calls: Range;
  /** Null while a role that is needed has neither an earlier call nor a price to go by. */
  usd: Range | null;
  basis: Basis[];
  /** Tasks that ended ok and may be redone only because a prompt or a lesson changed. `--keep-stale` would keep them. */
  stale?: { tasks: number; usd: Range | null };
  /** What grading the results would cost on top. Only `plan` works it out, and only where tasks have criteria. */
  judging?: { usd: Range | null; basis: Basis };
  /** If every call spent its `maxUsd`. Null unless every agent has one. */
  ceilingUsd: number | null;
  spentUsd: number;
  budgetUsd: number | null;
}

interface Outlook extends Pick<PlannedTask, "action" | "causeCodes"> {
  /** The calls that will be made, and those that may be. */
  min: Payable[];
  max: Payable[];
  /** The events that a new pass is sure to log. Undefined where the last one stands. */
  certain?: TaskEvent[];
}

type Payable = Pick<CallRequest, "role" | "agent">;

/** Runs the real machines on earlier results alone, until they ask for what is not there. */
function replayOnResults(task: TaskRecord, scope: Scope, opened: TaskEventOf<"pass.opened">, supplies: Supply[]) {
  const recall = recallFrom(task, scope, policyOf(scope), opened.damaged);
  const supplied = supplies.map((supply) => supply.event(opened.generation));
  const events: TaskEvent[] = [];
  let next = decide(openPass(scope.method.charts, opened), supplied, 0, recall);
  for (; next.events.length > 0; next = decide(next.pass, [], 0, recall)) events.push(...next.events);
  return { events, pass: next.pass };
}

async function outlookOf(
  readers: Readers,
  scope: Scope,
  supplier: Supplier,
  pinned: PinnedTask,
  task: TaskRecord | undefined,
): Promise<Outlook> {
  const intake = await intakeOf(readers, scope, supplier, pinned, task);
  const doubts = supplier.doubts(pinned);
  const last = task?.pass;
  if (intake.type === "pass.kept" && last?.status && (doubts.size === 0 || mayKeepStale(last, scope))) {
    return { action: "reused", causeCodes: intake.stale, min: [], max: [] };
  }
  const inputs = inputsFor(scope, pinned);
  const planned = outlineOf(scope.method.charts, inputs).calls;
  const causeCodes = intake.type === "pass.opened" ? intake.reasons : [because("unfinished")];
  if (!task || !last) {
    return {
      action: "will run",
      causeCodes,
      min: fewestCallsOf(scope.method.charts, inputs),
      max: planned,
      certain: [],
    };
  }

  const opened = { damaged: [], ...intake, type: "pass.opened" as const, inputs, reasons: [] };
  const { events, pass } = replayOnResults(task, scope, opened, supplier.suppliesFor(pinned));
  const certain = events.filter((event) => !("mode" in event && doubts.has(String(event.mode))));
  const min = events.flatMap(
    (event) => (isEvent(event, "call.requested") && pass.calls.get(event.call)?.request) || [],
  );
  const reused = certain.flatMap((event) => (isEvent(event, "call.reused") ? event.call : []));
  const settled = new Set([...min.map(({ id }) => id), ...reused]);
  const max = [...min, ...planned.filter(({ id }) => !settled.has(id))];
  if (min.length > 0) {
    const all = distinctReasons([
      ...causeCodes,
      ...(isOfMethod(last, scope.method) ? await supplier.changesSince(last, readers.blobs) : []),
    ]);
    return { action: "will run", causeCodes: all, min, max, certain };
  }
  if (doubts.size === 0) return { action: "reused", causeCodes: [], min, max: [], certain };
  return { action: "may run", causeCodes: distinctReasons([...doubts.values()]), min, max, certain };
}

function rangeOf(outlooks: Outlook[], weight: (call: Payable) => number): Range {
  return rangeOfSums((end) => outlooks.flatMap((outlook) => outlook[end].map(weight)));
}

function isOnlyStale(record: RunRecord, scope: Scope, task: PinnedTask): boolean {
  const pass = record.tasks.get(task.id)?.pass;
  if (scope.pins.keepStale || pass?.status !== "ok") return false;
  const keeping = { ...scope, pins: { ...scope.pins, keepStale: true } };
  return stalenessOf(pass, inputsFor(scope, task), keeping, policyOf(scope)).reasons.length === 0;
}

/** What a launch would do. It spends and records nothing. */
export async function planOf(
  readers: Readers,
  record: RunRecord,
  scope: Scope,
  elsewhere?: CostsElsewhere,
): Promise<Plan> {
  const supplier = supplierFor(record, scope);
  const byDomain = await mapAtMost(DOMAINS_AT_ONCE, [...scope.domains.values()], async (tasks) => {
    const outlooks: (Outlook & { task: PinnedTask })[] = [];
    for (const task of tasks) {
      const { certain, ...outlook } = await outlookOf(readers, scope, supplier, task, record.tasks.get(task.id));
      supplier.foresee(task, certain);
      outlooks.push({ ...outlook, task });
    }
    return outlooks;
  });
  const all = byDomain.flat();
  const callsIn = (outlooks: Outlook[], role: WorkRole) => rangeOf(outlooks, (call) => Number(call.role === role));
  const basis: Basis[] = [];
  for (const role of WorkRole.options) {
    const calls = callsIn(all, role);
    if (calls.max > 0)
      basis.push(await basisOf({ role, calls, agent: agentFor(scope.pins, role) }, costsIn(record, role), elsewhere));
  }
  const stale = all.filter(({ task, max }) => max.length > 0 && isOnlyStale(record, scope, task));
  const staleUsd = usdOf(basis.map(({ role, usdPerCall }) => ({ calls: callsIn(stale, role), usdPerCall })));
  const capped = Object.values(scope.pins.agents).every(({ maxUsd }) => maxUsd !== undefined);
  return {
    run: record.name,
    tasks: all.map(({ task: { id, domain }, action, causeCodes, min, max }) => {
      const causes = causeCodes.map(scope.method.vocabulary.say);
      return { id, domain, action, causes, causeCodes, calls: { min: min.length, max: max.length } };
    }),
    calls: rangeOf(all, () => 1),
    usd: usdOf(basis),
    basis,
    ...(stale.length > 0 && { stale: { tasks: stale.length, usd: staleUsd } }),
    ceilingUsd: capped ? rangeOf(all, (call) => maxUsdOf(scope, call)).max : null,
    spentUsd: record.ledger.total.usd,
    budgetUsd: scope.pins.budgetUsd,
  };
}
