// The table of settings, in the form that the terminal, the page and Markdown each lay out.

import { sum } from "../../base/lists.ts";
import { dollars } from "../../base/money.ts";
import { counted } from "../../base/wording.ts";
import type { SettingArm, SettingReport } from "./by-setting.ts";
import { ARM_NAMES, armCosts } from "./figures.ts";
import type { Report } from "./report.ts";
import {
  type Chapter,
  countNotes,
  differenceRows,
  type NamedDifference,
  type Section,
  unlikeNotes,
} from "./sections.ts";
import { percent, unpricedCaution } from "./wording.ts";

function scoreCell(arm: SettingArm | undefined, { runs }: SettingReport): string {
  if (!arm || arm.score === null) return "-";
  const spread = arm.spread === null ? "" : ` ± ${(arm.spread * 100).toFixed(1)}`;
  return `${percent(arm.score)}${spread}${arm.seeds < runs.length ? ` (${counted(arm.seeds, "seed")})` : ""}`;
}

function costCell(arm: SettingArm | undefined): string {
  return !arm || arm.usdPerTask === null || (arm.unpricedCalls > 0 && !arm.usdPerTask) ? "-" : dollars(arm.usdPerTask);
}

function settingRows(settings: SettingReport[], cell: typeof scoreCell): string[][] {
  const names = ARM_NAMES.filter((name) => settings.some(({ arms }) => arms.some((arm) => arm.name === name)));
  const rows = settings.map((row) => {
    const arms = names.map((name) => row.arms.find((arm) => arm.name === name));
    const tasks = Math.max(0, ...row.arms.map((arm) => arm.tasks));
    return [row.label, String(row.runs.length), String(tasks), ...arms.map((arm) => cell(arm, row))];
  });
  return [["Setting", "Seeds", "Tasks", ...names], ...rows];
}

function differenceSection(title: string, differences: NamedDifference[], confidence: number): Section[] {
  if (differences.length === 0) return [];
  const plot = { kind: "differences", differences, confidence } as const;
  return [{ title, rows: differenceRows(differences, confidence), plot, sentences: countNotes(differences) }];
}

function cautions({ runs, settings }: Report): string[] {
  const ungraded = sum(runs.map((run) => run.ungraded.length));
  const alone = settings.filter(({ setting, ablation }) => setting.ablate.length > 0 && !ablation);
  const rowless = runs.filter((run) => !run.settings).map(({ run }) => run);
  return [
    ungraded > 0 && `Ungraded: ${counted(ungraded, "result")}, so the scores are not all over the same tasks.`,
    unpricedCaution(runs.flatMap(armCosts)),
    ...alone.map(({ label }) => `${label} has no run of the full method with the same settings to compare with.`),
    rowless.length > 0 && `An eval has no row here: ${rowless.join(", ")}.`,
    ...unlikeNotes(runs),
  ].filter((line) => line !== false);
}

/** Undefined where no run has settings. */
export function settingsChapter(report: Report): Chapter | undefined {
  const { settings, confidence } = report;
  if (settings.length === 0) return undefined;
  const ablations = settings.flatMap(({ label, ablation }) =>
    (ablation?.differences ?? []).map((each) => ({ ...each, label: `${label}: ${each.arm}` })),
  );
  const gains = settings.flatMap(({ label, differences }) =>
    differences.map((each) => ({ ...each, label: `${label}: ${each.arm} vs ${each.against}` })),
  );
  const warnings = cautions(report);
  const sections: Section[] = [
    {
      title: "Score by setting",
      rows: settingRows(settings, scoreCell),
      sentences: [
        "A cell is the mean over seeds ± their standard deviation, in points.",
        "In the differences, a task's seeds are averaged first, so each task counts once.",
      ],
    },
    ...differenceSection("Each ablation minus the full method", ablations, confidence),
    ...differenceSection("Within each setting", gains, confidence),
    { title: "Cost per task", rows: settingRows(settings, costCell) },
    ...(warnings.length > 0 ? [{ title: "Cautions", sentences: warnings }] : []),
  ];
  const runs = sum(settings.map((each) => each.runs.length));
  return { title: `${counted(settings.length, "setting")} in ${counted(runs, "run")}`, sections };
}

/** One run is its own table. */
export function settingsChapters(report: Report): Chapter[] {
  const chapter = report.runs.length > 1 && settingsChapter(report);
  return chapter ? [chapter] : [];
}
