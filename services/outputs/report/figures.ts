// The arms of some graded tasks, side by side.

import { sum } from "../../base/lists.ts";
import type { ArmName, GradedTask as Task } from "../../projections/grade/gradebook.ts";
import { mean } from "../statistics/bootstrap.ts";
import { type PairedDifference, pairedDifference } from "../statistics/difference.ts";

const CONTROLS = ["base", "best-of-n"] as const;
const MODES = ["parallel", "sequential"] as const;
export const ARM_NAMES: ArmName[] = [...CONTROLS, ...MODES, "baseline", "candidate"];

export interface ArmFigures {
  name: ArmName;
  graded: number;
  ungraded: number;
  /** The mean over graded tasks, from 0 to 1. */
  score: number | null;
  allPass: number | null;
  /** Over all tasks, graded or not. */
  usd: number;
  /** The mean over graded tasks, so that tasks yet to run do not lower it. */
  usdPerTask: number | null;
  unpricedCalls: number;
  fellBack: number;
  selectionFallbacks: number;
}

export interface Comparison extends PairedDifference {
  arm: ArmName;
  against: ArmName;
}

export interface Figures {
  arms: ArmFigures[];
  differences: Comparison[];
}

export const armsIn = (tasks: Task[]) => ARM_NAMES.filter((name) => tasks.some((task) => task.arms[name]));
export const isMode = (name: ArmName): boolean => MODES.some((mode) => mode === name);

export function figures(tasks: Task[], names: ArmName[], confidence: number): Figures {
  const controls = names.filter((name) => !isMode(name));
  const differences = controls.flatMap((against) =>
    names.slice(names.indexOf(against) + 1).map((arm) => ({
      arm,
      against,
      ...pairedDifference(
        tasks.map(({ arms }) => [arms[arm], arms[against]]),
        confidence,
      ),
    })),
  );
  return { arms: names.map((name) => armFigures(tasks, name)), differences };
}

function armFigures(tasks: Task[], name: ArmName): ArmFigures {
  const all = tasks.flatMap((task) => task.arms[name] ?? []);
  const graded = all.filter((arm) => arm.score !== null);
  return {
    name,
    graded: graded.length,
    ungraded: tasks.length - graded.length,
    score: mean(graded.flatMap((arm) => arm.score ?? [])),
    allPass: mean(graded.flatMap((arm) => arm.allPass ?? [])),
    usd: sum(all.map((arm) => arm.usd)),
    usdPerTask: mean(graded.map((arm) => arm.usd)),
    unpricedCalls: sum(all.map((arm) => arm.unpricedCalls)),
    fellBack: sum(all.map((arm) => arm.fellBack)),
    selectionFallbacks: all.filter((arm) => arm.selectionFallback).length,
  };
}

/** What each arm cost, with the part of that which is assumed. */
export function armCosts({ arms, tasks }: { arms: ArmFigures[]; tasks: Task[] }) {
  return arms.map((arm) => ({ ...arm, assumedUsd: sum(tasks.map((task) => task.arms[arm.name]?.assumedUsd ?? 0)) }));
}
