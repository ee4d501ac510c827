import { dollars } from "../../base/money.ts";
import { counted, figure } from "../../base/wording.ts";
import type { Savings } from "../../projections/refine/thrift.ts";
import type { ThriftReport } from "./thrift.ts";
import { points } from "./wording.ts";

export function savingsText(savings: Savings): string {
  const { tasks, stopped, audited, unanswered, madeCalls, savedCalls, savedUsd } = savings;
  const audits = audited > 0 ? `, and ${figure(audited)} more would have stopped but for the audit` : "";
  const calls = `${counted(madeCalls, "call")} did the work of ${figure(madeCalls + savedCalls)}`;
  const money = savedUsd ? `, which ${savedUsd > 0 ? "saved" : "added"} about ${dollars(Math.abs(savedUsd))}` : "";
  const unclear = `Triage gave no clear answer on ${counted(unanswered, "task")}, which it therefore could not stop; "harness2 explain TASK" says why.`;
  return `Triage stopped ${figure(stopped)} of ${counted(tasks, "task")}${audits}. ${calls}${money}.${unanswered > 0 ? ` ${unclear}` : ""}`;
}

export function lossSentences({ tasks, stopped, audited, lost }: ThriftReport): string[] {
  if (stopped === 0) return [];
  if (audited === 0) return ["No task was audited, so what stopping lost is unknown."];
  return lost.map(({ arm, pairs, mean, verdict, minTasks }) => {
    if (mean === null) return `No audited task is graded in ${arm}, so what stopping lost is unknown.`;
    const found = `Where triage would have stopped, ${arm} made ${points(mean)} points on ${counted(pairs, "audited task")}`;
    if (verdict === "too-few") return `${found}. It takes at least ${minTasks} to tell what stopping lost.`;
    if (verdict === "within-noise") return `${found}, which is within noise.`;
    return `${found}. At that rate, refining every task would move its score by ${points((mean * stopped) / tasks)} points.`;
  });
}
