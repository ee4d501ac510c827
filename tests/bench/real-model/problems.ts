import type { RunSummary } from "../../../services/projections/refine/summary.ts";

/** What must hold whatever the model says. A wrong sum is no problem; a run that hides a failure is. */
export function problemsOf({ status, spend, tasks: [task] }: RunSummary, results, key: string): string[] {
  const modes = Object.entries(task.modes);
  const isBaseFailed = task.status === "base-failed";
  const rules: [boolean, string][] = [
    [status === "done", `the run is ${status}`],
    [["ok", "partial", "base-failed"].includes(task.status), `the task is ${task.status}`],
    [spend.inputTokens > 0 && spend.outputTokens > 0, "no answer of the model was metered"],
    [spend.usd === 0 && spend.unpricedCalls === 0, "a free model has a cost, or an unknown one"],
    [task.status === "ok" || task.errors.length > 0, "the task failed with no cause recorded"],
    [!isBaseFailed || Object.keys(spend.byRole).join() === "solver", "improvers were called with no base to improve"],
    [isBaseFailed || modes.length > 0, "no mode ran"],
    [Object.keys(results).length > 0, "no results were written"],
    [!JSON.stringify(results).includes(key), "the key is in the results"],
  ];
  for (const [mode, { stages, selection, lesson }] of isBaseFailed ? [] : modes) {
    const fellBack = Boolean(selection?.fallback);
    const choseNothing = !selection?.label;
    rules.push(
      [stages.length > 0, `${mode}: no stage ended`],
      [stages.every((stage) => !stage.fellBack || stage.error), `${mode}: a stage fell back with no cause`],
      [selection !== null, `${mode}: no selection was recorded`],
      [!(fellBack || choseNothing) || task.status === "partial", `${mode}: a failed selection left the task ok`],
      [!(fellBack || choseNothing) || !lesson, `${mode}: a lesson was drawn from a failed selection`],
      [!choseNothing || Boolean(selection?.dropped.length), `${mode}: nothing was chosen, and nothing dropped`],
    );
  }
  return rules.filter(([holds]) => !holds).map(([, problem]) => problem);
}
