// Every figure of a report, as a pure function of gradebooks.

import { grouped } from "../../base/lists.ts";
import type { ArmName, Gradebook, GradedTask as Task } from "../../projections/grade/gradebook.ts";
import { pairedDifference, REPORT_CONFIDENCE } from "../statistics/difference.ts";
import { bySetting, type ReportedRun, type SettingReport } from "./by-setting.ts";
import { type ArmFigures, armsIn, type Comparison, type Figures, figures, isMode } from "./figures.ts";
import { type ThriftReport, thriftReport } from "./thrift.ts";
import type { TaskVerdicts } from "./verdicts.ts";

const MAX_POSITION_BANDS = 8;
export const DID_NOT_RUN = "did not run";

export interface Slice extends Figures {
  label: string;
  tasks: number;
}

export interface RunReport extends ReportedRun, Figures {
  thrift?: ThriftReport;
  byDomain: Slice[];
  byPosition: Slice[];
  stale: string[];
  ungraded: { task: string; arm: ArmName; cause: string }[];
  /** Every verdict with its reason, by task, unless the report was asked for without them. */
  verdicts?: TaskVerdicts[];
}

export interface RunComparison extends Comparison {
  run: string;
  againstRun: string;
}

export interface Report {
  /** Of every interval and verdict. */
  confidence: number;
  /** The arms of every run, side by side. */
  arms: (ArmFigures & { run: string })[];
  /** Each later run against the first. */
  betweenRuns: RunComparison[];
  /** Runs that differ only in their seed, as one. */
  settings: SettingReport[];
  runs: RunReport[];
}

export function buildReport(gradebooks: ReportedRun[], confidence = REPORT_CONFIDENCE): Report {
  const runs = gradebooks.map((gradebook) => runReport(gradebook, confidence));
  const [first, ...later] = gradebooks;
  return {
    confidence,
    arms: runs.flatMap(({ run, arms }) => arms.map((arm) => ({ run, ...arm }))),
    betweenRuns: first ? later.flatMap((gradebook) => compareRuns(gradebook, first, confidence)) : [],
    settings: bySetting(runs, confidence),
    runs,
  };
}

function runReport({ thrift, ...gradebook }: ReportedRun, confidence: number): RunReport {
  const { tasks } = gradebook;
  const names = armsIn(tasks);
  const slice = ([label, members]: [string, Task[]]) => ({
    label,
    tasks: members.length,
    ...figures(members, names, confidence),
  });
  const ungraded = tasks.flatMap(({ id, arms }) =>
    names
      .filter((arm) => (arms[arm]?.score ?? null) === null)
      .map((arm) => ({ task: id, arm, cause: arms[arm]?.ungraded ?? DID_NOT_RUN })),
  );
  return {
    ...gradebook,
    ...figures(tasks, names, confidence),
    ...(thrift && { thrift: thriftReport(thrift, tasks, confidence) }),
    byDomain: grouped(tasks, (task) => task.domain).map(slice),
    byPosition: positionBands(tasks).map(slice),
    stale: tasks.filter((task) => task.stale).map((task) => task.id),
    ungraded,
  };
}

function positionBands(tasks: Task[]): [string, Task[]][] {
  const ordered = [...tasks].sort((one, other) => one.position - other.position);
  const last = ordered.at(-1)?.position ?? 1;
  const width = Math.ceil(last / MAX_POSITION_BANDS);
  return grouped(ordered, ({ position }) => {
    const from = position - ((position - 1) % width);
    const to = Math.min(from + width - 1, last);
    return from === to ? String(from) : `${from} to ${to}`;
  });
}

/**
 * Compares each arm with the first run's arm of that name. A mode that the first run lacks is compared with the mode
 * that it has.
 */
function compareRuns({ run, tasks }: Gradebook, first: Gradebook, confidence: number): RunComparison[] {
  const earlier = new Map(first.tasks.map((task) => [task.id, task.arms]));
  const offered = armsIn(first.tasks);
  return armsIn(tasks).flatMap((arm) => {
    const against = offered.includes(arm) ? arm : offered.find((name) => isMode(name) && isMode(arm));
    if (!against) return [];
    const difference = pairedDifference(
      tasks.map(({ id, arms }) => [arms[arm], earlier.get(id)?.[against]]),
      confidence,
    );
    return { run, arm, againstRun: first.run, against, ...difference };
  });
}
