import { LEARNING } from "../../events/learn/terms.ts";
import { oneLine } from "../base/wording.ts";
import type { EvalHooks, EvalPlan, LearnHooks, LearnPlan, Plan, RunHooks } from "../client/index.ts";
import { eventText } from "../outputs/event-text.ts";
import { openDisplay } from "./display.ts";
import { interruption } from "./interruption.ts";
import { note } from "./terminal.ts";
import { comparisonLines } from "./views/eval-plan.ts";
import { shortLearnPlan } from "./views/learn-plan.ts";
import { shortPlan } from "./views/plan.ts";
import { judgingProgressLine, progressLines, stepLine } from "./views/progress.ts";

/** Each is said once. Some providers put an id in every message. */
const MAX_OUTAGES_NOTED = 5;
const MAX_TROUBLE_CHARS = 400;

type Hooks = RunHooks & EvalHooks & LearnHooks;

function planLines(plan: Plan | EvalPlan | LearnPlan): string[] {
  if ("steps" in plan) return shortLearnPlan(plan);
  return [...shortPlan(plan), ...("by" in plan ? comparisonLines(plan) : [])];
}

/** Shows a launch's plan and progress on stderr, and lets Ctrl-C stop it. */
export async function watchLaunch<Result>(
  launch: (hooks: Hooks) => Promise<Result>,
  signal = interruption(),
): Promise<Result> {
  const display = await openDisplay();
  const outages = new Set<string>();
  // A learning takes up each task many times, so only its troubles get a line. Its result does not list them.
  let isLearning = false;
  try {
    return await launch({
      signal,
      onPlan(plan: Plan | EvalPlan | LearnPlan) {
        isLearning = "steps" in plan;
        planLines(plan).forEach(note);
      },
      onStep: (news) => note(stepLine(news)),
      onProgress: (progress) => display.update(progressLines(progress), progress.active.length === 0),
      onJudging(progress) {
        if (progress.calls === 0 && !isLearning) display.hurry?.();
        display.update([judgingProgressLine(progress)]);
      },
      onEvent(event) {
        if (event.type === "task.ended" && !isLearning) note(`${event.task}: ${event.data.status}`);
        else if (event.type === "task.ended" && event.data.status !== "ok" && event.task !== LEARNING)
          note(`${event.task}: ${oneLine(eventText(event), MAX_TROUBLE_CHARS)}`);
        const outcome = event.type === "call.reported" ? event.data.outcome : undefined;
        if (outcome?.kind !== "failed" || !outcome.outage) return;
        if (outages.size === MAX_OUTAGES_NOTED || outages.has(outcome.message)) return;
        outages.add(outcome.message);
        note(`Calls wait for their provider, and the run pauses if this lasts: ${outcome.message}`);
      },
    });
  } finally {
    display.close();
  }
}
