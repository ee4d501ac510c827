import type { ShownSidesCompared } from "../../events/compare/shown-events.ts";
import type { LearningPart, PartOutcome } from "../../events/learn/parts.ts";
import type { Outcome } from "../../events/outcome.ts";
import { REFINE } from "../../events/refine/terms.ts";
import { dollars } from "../base/money.ts";
import { counted } from "../base/wording.ts";
import type { LogEvent } from "./log-events.ts";

function outcomeText(outcome: Outcome): string {
  switch (outcome.kind) {
    case "rollout":
      return (
        (outcome.delivered ? "delivered" : "delivered nothing") +
        (outcome.stoppedAt ? `, stopped at ${outcome.stoppedAt}` : "")
      );
    case "edit":
      return outcome.problems.length === 0 ? "admitted" : `rejected: ${outcome.problems.join("; ")}`;
    case "choice":
      return `chose ${outcome.id}${outcome.refine === undefined ? "" : `, refine: ${outcome.refine ? "yes" : "no"}`}`;
    case "invalid-choice":
      return `no valid choice: ${outcome.problem}`;
    case "failed":
      return `failed: ${outcome.message}`;
    default:
      return outcome.kind;
  }
}

function comparedText({ reason, outputs, signs, shown, disagreed }: Omit<ShownSidesCompared, "type">): string {
  if (reason !== null) return `left out: ${reason}`;
  const delivered = outputs.map((side) => `${side.filter(Boolean).length} of ${side.length}`);
  if (signs.length === 0) return `delivered ${delivered.join(" against ")}`;
  const count = (sign: number) => signs.filter((each) => each === sign).length;
  return `pairs: ${count(1)} won, ${count(0)} tied, ${count(-1)} lost; the orders disagreed on ${disagreed} of ${shown}`;
}

function partText(part: LearningPart): string {
  if (part.step === "test") return part.step;
  const racing = part.step === "practise" ? "" : ` of ${part.candidates.map(({ label }) => label).join(", ")}`;
  return `round ${part.round}, ${part.step}${racing}`;
}

function partOutcomeText(outcome: PartOutcome): string {
  if (outcome.kind === "practised") return `${counted(outcome.tasks, "task")} got through`;
  if (outcome.kind === "tested") return outcome.verdict ?? "no verdict";
  return outcome.winner === null ? "the current harness stays" : `${outcome.winner} won`;
}

/** What an event says beyond its type, for people. It may quote a model, so whoever shows it must escape it. */
export function eventText({ type, data }: LogEvent): string {
  switch (type) {
    case "launch.started":
      if (data.pins.partOf)
        return `launch ${data.launch} of ${data.pins.method?.name}, the step ${data.pins.partOf.step} of ${data.pins.partOf.method.name}`;
      if (data.pins.method?.name !== REFINE.name) return `launch ${data.launch} of ${data.pins.method?.name}`;
      return `launch ${data.launch}, k=${data.pins.k}, ${data.pins.modes.join(" and ")}${data.pins.thrifty ? ", thrifty" : ""}`;
    case "launch.stopping":
      return `${data.as}: ${data.reason}`;
    case "launch.ended":
      return data.status;
    case "budget.reserved":
      return `${dollars(data.usd)} for ${data.task} ${data.call}`;
    case "slice.asked":
      return `${data.task} ${data.call} has used ${dollars(data.usedUsd)} and wants ${dollars(data.wantedUsd)}`;
    case "slice.answered":
      return `${data.task} ${data.call} ${data.usd === null ? "gets no more" : `may spend ${dollars(data.usd)}`}`;
    case "run.sealed":
      return data.seal;
    case "judging.charged":
      return `${dollars(data.total.usd)} in all`;
    case "loss.accepted":
      return `${dollars(data.usd)} for lost calls`;
    case "entry.retired":
      return `${data.task} ${data.mode}`;
    case "pass.opened":
      return `pass ${data.generation}: ${data.reasons.join("; ")}`;
    case "pass.kept":
      return `pass ${data.generation}${data.stale.length > 0 ? `, though ${data.stale.join("; ")}` : ""}`;
    case "library.pinned":
      return `${data.mode}: ${data.library ? "with lessons" : "no lessons"}`;
    case "triage.made":
      return `${data.decision}${data.best ? `, ${data.best} is best` : ""}: ${data.why}`;
    case "stage.directed":
      return `${data.mode}/${data.label} ${data.shares ? `shares the rollout of ${data.shares.label}` : "rolls out"}`;
    case "stage.edited":
    case "stage.started":
      return `${data.mode}/${data.label}`;
    case "stage.ended":
      return `${data.mode}/${data.label}${data.error ? ` fell back: ${data.error}` : data.harness === data.start ? " changed nothing" : ""}`;
    case "selection.started":
      return `${data.mode}: ${data.pool.map(({ label }) => label).join(", ")}`;
    case "selection.made":
      return `${data.mode}: ${data.chosen?.label ?? "none"}${data.fallback ? " as a fallback" : ""}, ${data.why}`;
    case "mode.ended":
      return `${data.mode}: ${data.ok ? "ok" : "not ok"}${data.lesson ? ", with a lesson" : ""}`;
    case "sides.compared":
      return comparedText(data);
    case "part.wanted":
      return partText(data.part);
    case "part.ended":
      return `${partText(data.part)}: ${partOutcomeText(data.outcome)}`;
    case "learning.ended":
      return `adopted ${data.adopted.map(({ round, label }) => `${label} in round ${round}`).join(", ") || "nothing"}`;
    case "task.ended":
      return [data.status, ...data.errors].join("; ");
    case "task.halted":
      return data.reason;
    case "call.requested":
      return `${data.call}: ${data.reason}`;
    case "call.reused":
      return `${data.call} from pass ${data.from}`;
    case "call.claimed":
      return `${data.call}, attempt ${data.attempt}, by ${data.worker}`;
    case "call.reported":
      return `${data.call} ${outcomeText(data.outcome)}${data.spend.unknown ? "" : `, ${dollars(data.spend.usd)}`}`;
    case "call.lost":
    case "call.refused":
      return `${data.call}, attempt ${data.attempt}`;
    case "call.ended":
      return `${data.call} ${outcomeText(data.outcome)}`;
    default:
      // An event of a method that has no wording here.
      return "";
  }
}
