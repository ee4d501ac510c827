import { counted } from "../../base/wording.ts";
import type { Fault, Verification } from "../../outputs/audit/audit.ts";
import { firstFew } from "./table.ts";

const MAX_FAULT_ROWS = 50;

function faultLine({ task, seq, problem, blob }: Fault): string {
  return `  ${task ?? "the run"}${seq === null ? "" : `, seq ${seq}`}: ${problem}${blob ? ` (blob ${blob})` : ""}`;
}

export function verificationLines(headline: string, verification: Verification): string[] {
  const { head, events, tasks, blobs, verdicts, unsealed, gradingChecked, faults } = verification;
  const sizes = [
    counted(events, "event"),
    counted(tasks, "task"),
    counted(blobs, "blob"),
    counted(verdicts, "verdict"),
  ];
  return [
    `${headline}: ${sizes.join(", ")}`,
    ...(faults.length > 0 ? [counted(faults.length, "fault"), ...firstFew(faults.map(faultLine), MAX_FAULT_ROWS)] : []),
    ...(unsealed > 0 ? [`Not sealed yet: the last ${counted(unsealed, "task event")}.`] : []),
    ...(gradingChecked ? [] : ["Grading material was not checked: these credentials may not read it."]),
    `Head: ${head}`,
  ];
}
