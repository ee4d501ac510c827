import { costText } from "../../base/money.ts";
import { counted, oneLine } from "../../base/wording.ts";
import type {
  ExplainedArm,
  ExplainedCall,
  ExplainedLesson,
  ExplainedPass,
  ExplainedStage,
  Explanation,
} from "../../outputs/explanation.ts";
import { firstFew, under } from "./table.ts";

const MAX_QUOTED_CHARS = 600;
const MAX_LISTED = 20;

const quoted = (label: string, text: string | null) => (text ? [`${label}: ${oneLine(text, MAX_QUOTED_CHARS)}`] : []);

function callLines(call: Partial<ExplainedCall> & Omit<ExplainedPass["calls"][number], "outcome">): string[] {
  const { id, role, seq, worker, attempts = 0, reusedFrom, problem = null } = call;
  const facts = [
    costText(call),
    worker && `on ${worker}`,
    attempts > 1 && counted(attempts, "attempt"),
    reusedFrom !== null && `reused from pass ${reusedFrom}`,
    `seq ${seq}`,
  ];
  return [`${role} ${id}: ${facts.filter(Boolean).join(", ")}`, ...under(quoted("problem", problem))];
}

function stageLines({ label, changed, notes, error, saw, shares, calls }: ExplainedStage): string[] {
  const kind = calls[0]?.role === "composer" ? "Composition" : "Proposal";
  const did = error ? "fell back" : changed.length > 0 ? `changed ${changed.join(", ")}` : "changed nothing";
  const shown = saw.length > 0 ? [`saw: ${saw.join(", ")}`] : [];
  const shared = shares ? [`shares the rollout of ${shares}, which ran the same harness`] : [];
  return [
    `${kind} ${label} ${did}`,
    ...under([...shown, ...quoted("notes", notes), ...quoted("error", error), ...calls.flatMap(callLines), ...shared]),
  ];
}

const lessonLine = ({ task, cue, lesson }: ExplainedLesson) =>
  `${task}: ${oneLine(cue)} -> ${oneLine(lesson, MAX_QUOTED_CHARS)}`;

function fromIds(ids: Record<string, string>): string {
  const shown = Object.entries(ids).map(([id, of]) => `${id} = ${of}`);
  return shown.length > 0 ? `, from ${shown.join(", ")}` : "";
}

const TRIAGE_SAID = {
  stop: "Triage stopped the task",
  refine: "Triage sent the task on to be refined",
  audit: "Triage would have stopped the task, which was refined as an audit",
};

function triageLines({ decision, best, why, ids, calls }: NonNullable<ExplainedArm["triage"]>): string[] {
  const reply = best ? `best: ${best}${fromIds(ids)}` : "it named no base";
  return [TRIAGE_SAID[decision], ...under([reply, ...quoted("why", why), ...calls.flatMap(callLines)])];
}

function selectionLines({ ok, label, why, ids, dropped, calls }: ExplainedArm["selection"]): string[] {
  const verdict = label === null ? "Nothing could be selected" : ok ? `Selected ${label}` : `Fell back to ${label}`;
  return [
    verdict + fromIds(ids),
    ...under([
      ...quoted("why", why),
      ...dropped.flatMap(({ label, cause }) => quoted(`dropped ${label}`, cause)),
      ...calls.flatMap(callLines),
    ]),
  ];
}

function armLines(explained: ExplainedArm): string[] {
  const { arm, generation, launch, reasons, delivered, selection, stages, bases, lessonsShown, reflection } = explained;
  const section = (title: string, lines: string[]) => (lines.length > 0 ? [title, ...under(lines)] : []);
  const files = delivered.map(({ path, sha256, size }) => `${path}  ${counted(size, "byte")}  sha256 ${sha256}`);
  const left = reflection.lesson ? [lessonLine(reflection.lesson)] : [];
  return [
    "",
    `${arm.toUpperCase()}: pass ${generation}, opened in launch ${launch} (${reasons.join("; ")})`,
    ...under([
      ...section("Delivered", firstFew(files, MAX_LISTED)),
      ...selectionLines(selection),
      ...stages.flatMap(stageLines),
      ...section("Lessons shown to every stage", firstFew(lessonsShown.toReversed().map(lessonLine), MAX_LISTED)),
      ...(explained.triage ? triageLines(explained.triage) : []),
      ...section("Bases", bases.flatMap(callLines)),
      ...section(reflection.lesson ? "Lesson left" : "No lesson left", [
        ...left,
        ...reflection.calls.flatMap(callLines),
      ]),
    ]),
  ];
}

function passLines({ generation, launch, reasons, calls }: ExplainedPass): string[] {
  const lines = calls.flatMap((call) => [
    ...callLines(call),
    ...under([...quoted("why", call.reason), ...quoted("outcome", call.outcome ?? "none yet")]),
  ]);
  return ["", `Pass ${generation}, opened in launch ${launch} (${reasons.join("; ")})`, ...under(lines)];
}

export function explanationLines({ run, task, status, errors, stale, cost, arms, pass }: Explanation): string[] {
  const body = pass ? passLines(pass) : arms.flatMap(armLines);
  return [
    `${task} in run ${run}: ${status}, ${costText(cost)}`,
    ...under([
      ...errors.flatMap((error) => quoted("problem", error)),
      ...stale.flatMap((change) => quoted("kept, though", change)),
    ]),
    ...(body.length > 0 ? body : ["It has delivered nothing."]),
  ];
}
