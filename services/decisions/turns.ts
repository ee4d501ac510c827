import type { Mode, PinnedTask } from "../../events/refine/terms.ts";
import type { RunRecord } from "../projections/run-record.ts";
import { inputsFor, type Scope } from "../projections/scope.ts";
import { stalenessOf } from "../projections/staleness.ts";
import type { PassRecord } from "../projections/task-record.ts";

export type Turn = { kind: "admit"; task: PinnedTask } | { kind: "pin"; task: PinnedTask; mode: Mode };

/** For each unfinished domain, the place of its first unfinished task. It only saves walking from the start. */
export type Cursors = Map<string, number>;

export function newCursors({ domains }: Scope): Cursors {
  return new Map([...domains.keys()].map((domain) => [domain, 0]));
}

/** A pass that read a library can be kept only once it is known what that library now holds. */
function mayAdmit(pass: PassRecord | null | undefined, scope: Scope, task: PinnedTask, ready: Mode[]): boolean {
  const read = scope.pins.modes.filter((mode) => pass?.modes[mode]);
  if (read.every((mode) => ready.includes(mode))) return true;
  return stalenessOf(pass, inputsFor(scope, task), scope.pins).reasons.length > 0;
}

/** A task's turn comes, mode by mode, when all before it have ended that mode. The next task's bases run ahead. */
function turnsInDomain(record: RunRecord, scope: Scope, tasks: PinnedTask[], from: number): Turn[] {
  const turns: Turn[] = [];
  let ready = scope.pins.modes;
  for (let index = from; index < tasks.length; index++) {
    const task = tasks[index] as PinnedTask;
    const pass = record.tasks.get(task.id)?.pass;
    if (pass?.launch !== scope.launch) {
      if (mayAdmit(pass, scope, task, ready)) turns.push({ kind: "admit", task });
      break;
    }
    if (pass.status !== null) continue;
    turns.push(...ready.filter((mode) => !pass.modes[mode]).map((mode) => ({ kind: "pin", task, mode }) as const));
    if (!scope.pins.modes.some((mode) => pass.modes[mode])) break;
    ready = ready.filter((mode) => pass.modes[mode]?.ending);
  }
  return turns;
}

/** What the stream order allows now. Finished domains leave `cursors`, so the launch is done when it is empty. */
export function nextTurns(record: RunRecord, scope: Scope, cursors: Cursors): Turn[] {
  const hasEnded = ({ id }: PinnedTask): boolean => {
    const pass = record.tasks.get(id)?.pass;
    return pass?.launch === scope.launch && pass.status !== null;
  };
  const turns: Turn[] = [];
  let room = scope.pins.domainsAtOnce ?? cursors.size;
  for (let [domain, cursor] of cursors) {
    const tasks = scope.domains.get(domain) ?? [];
    while (cursor < tasks.length && hasEnded(tasks[cursor] as PinnedTask)) cursor++;
    if (cursor === tasks.length) {
      cursors.delete(domain);
      continue;
    }
    cursors.set(domain, cursor);
    turns.push(...turnsInDomain(record, scope, tasks, cursor));
    if (--room === 0) break;
  }
  return turns;
}
