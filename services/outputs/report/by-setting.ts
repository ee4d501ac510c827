// Runs that differ only in their seed, as one row. Seeds share their tasks, so they add no pairs to an interval.
import { digestOf } from "../../../events/digest.ts";
import { grouped, sum } from "../../base/lists.ts";
import type { ArmName, Gradebook, GradedArm, GradedTask } from "../../projections/grade/gradebook.ts";
import type { RunSettings } from "../../projections/refine/run-settings.ts";
import { mean, varianceOf } from "../statistics/bootstrap.ts";
import { pairedDifference } from "../statistics/difference.ts";
import { armsIn, type Comparison, type Figures, figures, isMode } from "./figures.ts";
import type { Thrift } from "./thrift.ts";

const DIGEST_CHARS = 8;

export interface ReportedRun extends Gradebook {
  /** An eval has none. */
  settings?: RunSettings;
  thrift?: Thrift;
}

type ScoredRun = ReportedRun & Figures;

export type Setting = Omit<RunSettings, "seed">;

export interface SettingArm {
  name: ArmName;
  /** The runs in which it has a score. */
  seeds: number;
  /** The mean of those runs' scores, and their sample standard deviation. That takes two runs. */
  score: number | null;
  spread: number | null;
  /** Those that are graded under any seed. */
  tasks: number;
  usdPerTask: number | null;
  unpricedCalls: number;
}

export interface SettingReport {
  label: string;
  setting: Setting;
  runs: string[];
  arms: SettingArm[];
  /** Between its own arms. */
  differences: Comparison[];
  /** For an ablation, each mode against that of the full method, if the report has it. */
  ablation: { against: string; differences: Comparison[] } | null;
}

interface Repeats {
  setting: Setting;
  runs: ScoredRun[];
  /** Each with its seeds averaged. */
  tasks: GradedTask[];
}

function averagedArm(all: GradedArm[]): GradedArm | undefined {
  const graded = all.filter(({ score }) => score !== null);
  const meanOf = (field: "score" | "allPass" | "usd") => mean(graded.flatMap((arm) => arm[field] ?? []));
  const [first] = graded;
  if (!first) return all[0];
  const unpricedCalls = sum(graded.map((arm) => arm.unpricedCalls));
  return { ...first, score: meanOf("score"), allPass: meanOf("allPass"), usd: meanOf("usd") ?? 0, unpricedCalls };
}

function averagedTasks(runs: ScoredRun[]): GradedTask[] {
  const all = runs.flatMap(({ tasks }) => tasks);
  return grouped(all, ({ id }) => id).map(([, seeds]) => {
    const arms = armsIn(seeds).map((name) => [name, averagedArm(seeds.flatMap(({ arms }) => arms[name] ?? []))]);
    return { ...(seeds[0] as GradedTask), arms: Object.fromEntries(arms) };
  });
}

function repeatsIn(runs: ScoredRun[]): Repeats[] {
  const known = runs.flatMap((run) => {
    if (!run.settings) return [];
    const { seed, ...setting } = run.settings;
    return { run, setting };
  });
  return grouped(known, ({ setting }) => digestOf(setting)).map(([, members]) => {
    const alike = members.map(({ run }) => run);
    return { setting: members[0]?.setting as Setting, runs: alike, tasks: averagedTasks(alike) };
  });
}

/** An ablation has prompts of its own, so those are not compared. */
function isFullMethodOf(ablated: Setting, full: Setting): boolean {
  const library = ablated.ablate.includes("library") && full.library !== "off" ? full.library : ablated.library;
  return digestOf({ ...ablated, ablate: [], library, prompts: full.prompts }) === digestOf(full);
}

/** Names k, what is left out, and whatever else tells a setting from the others. */
function labelOf(setting: Setting, all: Setting[]): string {
  const told = ({ ablate, library, pool, version, solver, improver, selector, harness }: Setting) => ({
    library: ablate.includes("library") ? undefined : library,
    ...{ pool, version, solver, improver, selector },
    harness: harness.slice(0, DIGEST_CHARS),
  });
  const others = all.map((other): Record<string, unknown> => told(other));
  const differs = (name: string) => new Set(others.flatMap((other) => other[name] ?? [])).size > 1;
  const plain = (each: Setting) =>
    [
      `k=${each.k}`,
      ...each.ablate.map((part) => `no ${part}`),
      ...(each.thrifty ? ["thrifty"] : []),
      ...Object.entries(told(each)).flatMap(([name, value]) => (value && differs(name) ? `${name} ${value}` : [])),
    ].join(", ");
  const namesakes = all.filter((other) => plain(other) === plain(setting));
  const digests = (["prompts", "agents"] as const)
    .filter((name) => namesakes.some((other) => other[name] !== setting[name]))
    .map((name) => `${name} ${setting[name].slice(0, DIGEST_CHARS)}`);
  return [plain(setting), ...digests].join(", ");
}

function againstFull({ tasks }: Repeats, full: Repeats, confidence: number): Comparison[] {
  const fullArms = new Map(full.tasks.map(({ id, arms }) => [id, arms]));
  const modes = armsIn(tasks).filter((arm) => isMode(arm) && armsIn(full.tasks).includes(arm));
  return modes.map((arm) => ({
    arm,
    against: arm,
    ...pairedDifference(
      tasks.map(({ id, arms }) => [arms[arm], fullArms.get(id)?.[arm]]),
      confidence,
    ),
  }));
}

/** A run of a method that has no such settings, as an eval is, gets no row. */
export function bySetting(runs: ScoredRun[], confidence: number): SettingReport[] {
  const all = repeatsIn(runs);
  const settings = all.map(({ setting }) => setting);
  return all.map((repeats) => {
    const { setting, tasks } = repeats;
    const { arms, differences } = figures(tasks, armsIn(tasks), confidence);
    const full = setting.ablate.length > 0 ? all.find((other) => isFullMethodOf(setting, other.setting)) : undefined;
    return {
      label: labelOf(setting, settings),
      setting,
      runs: repeats.runs.map(({ run }) => run),
      arms: arms.map(({ name, graded, usdPerTask, unpricedCalls }) => {
        const scores = repeats.runs.flatMap((run) => run.arms.find((arm) => arm.name === name)?.score ?? []);
        const spread = scores.length > 1 ? Math.sqrt(varianceOf(scores)) : null;
        return { name, seeds: scores.length, score: mean(scores), spread, tasks: graded, usdPerTask, unpricedCalls };
      }),
      differences,
      ablation: full
        ? { against: labelOf(full.setting, settings), differences: againstFull(repeats, full, confidence) }
        : null,
    };
  });
}
