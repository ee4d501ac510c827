// A launch's tasks as they stood at an event. Going to another event costs only the tasks that differ.
import type { PinnedTask } from "../../events/task.ts";
import type { Scope } from "../projections/scope.ts";
import { countUpTo, markAt, type Timeline } from "../projections/timeline.ts";
import type { WatchedRun } from "./watched-run.ts";

export type Standing = "ok" | "failed" | "active" | "pending";

function rowOf(timeline: Timeline, scope: Scope, { id, domain }: Pick<PinnedTask, "id" | "domain">, at: number) {
  const mark = markAt(timeline.tasks.get(id)?.marks, at);
  const current = mark?.launch === scope.launch ? mark : undefined;
  const {
    phase = "",
    progress = 0,
    usd = 0,
    unpricedCalls = 0,
    assumedUsd = 0,
    workers = [],
    status = null,
  } = current ?? {};
  const { errors = [], stale = [] } = current ?? {};
  const standing: Standing = !current ? "pending" : status === null ? "active" : status === "ok" ? "ok" : "failed";
  return {
    id,
    domain,
    standing,
    status,
    phase,
    progress,
    usd,
    unpricedCalls,
    assumedUsd,
    workers,
    errors,
    stale,
    pass: current?.generation,
  };
}

export type TaskRow = ReturnType<typeof rowOf>;

const noCounts = (): Record<Standing, number> => ({ ok: 0, failed: 0, active: 0, pending: 0 });

class TaskBoard {
  /** By domain, in the order of the stream. */
  readonly rows: TaskRow[] = [];
  readonly counts = noCounts();
  readonly domainCounts = new Map<string, Record<Standing, number>>();
  /** The rows that are under way. */
  readonly busy = new Set<TaskRow>();
  readonly timeline: Timeline;
  readonly #scope: Scope;
  readonly #places = new Map<string, number>();
  /** How many of the timeline's marks the rows hold. */
  #marks = 0;

  constructor(timeline: Timeline, scope: Scope) {
    this.timeline = timeline;
    this.#scope = scope;
    for (const task of [...scope.domains.values()].flat()) {
      const row = rowOf(timeline, scope, task, 0);
      this.#places.set(task.id, this.rows.push(row) - 1);
      this.#count(row, 1);
    }
  }

  moveTo(at: number): this {
    const { marked } = this.timeline;
    const marks = countUpTo(marked, at);
    const between = marked.slice(Math.min(marks, this.#marks), Math.max(marks, this.#marks));
    this.#marks = marks;
    for (const id of new Set(between.map(({ task }) => task))) {
      const place = this.#places.get(id) ?? -1;
      const old = this.rows[place];
      if (!old) continue;
      const row = rowOf(this.timeline, this.#scope, old, at);
      this.rows[place] = row;
      this.#count(old, -1);
      this.#count(row, 1);
      this.busy.delete(old);
      if (row.standing === "active" || row.workers.length > 0) this.busy.add(row);
    }
    return this;
  }

  #count({ domain, standing }: TaskRow, change: number): void {
    const ofDomain = this.domainCounts.get(domain) ?? noCounts();
    this.domainCounts.set(domain, ofDomain);
    ofDomain[standing] += change;
    this.counts[standing] += change;
  }
}

const boards = new WeakMap<Scope, TaskBoard>();

/** All pages share it, so take what you need from it before the next `await`. */
export function boardAt({ timeline }: WatchedRun, scope: Scope, at: number): TaskBoard {
  const kept = boards.get(scope);
  const board = kept?.timeline === timeline ? kept : new TaskBoard(timeline, scope);
  boards.set(scope, board);
  return board.moveTo(at);
}
