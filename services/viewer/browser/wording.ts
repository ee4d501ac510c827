import type { Outcome } from "../../../events/outcome.ts";
import { counted } from "../../base/wording.ts";
import type { Answers } from "./query.ts";

export { costText, dollars } from "../../base/money.ts";
export { counted, figure } from "../../base/wording.ts";

export type Pass = NonNullable<Answers["task"]["pass"]>;
export type Call = Pass["calls"][number];
export type Attempt = Call["attempts"][number];
export type Tone = "ok" | "warn" | "failed" | "active" | "pending";

export interface Badge {
  tone: Tone;
  text: string;
}

const TONES: Record<string, Tone> = {
  done: "ok",
  ok: "ok",
  running: "active",
  pausing: "active",
  cancelling: "active",
  paused: "warn",
  interrupted: "warn",
  partial: "warn",
  cancelled: "warn",
  "base-failed": "failed",
  stale: "warn",
  halted: "failed",
  unreadable: "failed",
};

export function statusBadge(status: string): Badge {
  return { tone: TONES[status] ?? "pending", text: status.replace("-", " ") };
}

function outcomeBadge(outcome: Outcome): Badge {
  switch (outcome.kind) {
    case "rollout":
      if (outcome.stoppedAt)
        return {
          tone: "warn",
          text: outcome.stoppedAt === "timeoutSeconds" ? "timed out" : `stopped at ${outcome.stoppedAt}`,
        };
      return outcome.delivered ? { tone: "ok", text: "delivered" } : { tone: "warn", text: "no output" };
    case "edit":
      return outcome.problems.length === 0 ? { tone: "ok", text: "admitted" } : { tone: "warn", text: "rejected" };
    case "choice":
      if (outcome.refine === undefined) return { tone: "ok", text: `chose ${outcome.id}` };
      return { tone: "ok", text: `chose ${outcome.id}, ${outcome.refine ? "to refine" : "as it is"}` };
    case "invalid-choice":
      return { tone: "warn", text: "no valid choice" };
    case "no-lesson":
      return { tone: outcome.problem ? "warn" : "ok", text: "no lesson" };
    case "failed":
      return { tone: "failed", text: "failed" };
    default:
      return { tone: "ok", text: `left a ${outcome.kind}` };
  }
}

export function attemptBadge({ status, outcome }: Attempt): Badge {
  if (outcome) return outcomeBadge(outcome);
  return status === "running" || status === "interrupted" ? statusBadge(status) : { tone: "failed", text: "lost" };
}

/** Why an attempt brought no result. */
export function mishapOf({ status, outcome, worker }: Attempt): string | undefined {
  if (outcome) return outcome.kind === "failed" ? outcome.message : undefined;
  const silent = `its worker, ${worker}, was killed, froze or lost its connection`;
  if (status === "refused") return `${silent}, and its result came too late to count`;
  if (status === "lost") return silent;
  return status === "interrupted" ? "the run stopped while it was under way" : undefined;
}

/** The attempts before the last, in a few words. */
export function setbacksOf({ attempts }: Call): string | undefined {
  const earlier = attempts.slice(0, -1);
  if (earlier.length === 0) return undefined;
  const how = earlier.every(({ outcome }) => !outcome) ? "lost" : "failed";
  return `after ${counted(earlier.length, `${how} attempt`)}`;
}

export function callBadge({ outcome, attempts }: Call): Badge {
  if (outcome) return outcomeBadge(outcome);
  const last = attempts.at(-1);
  if (!last) return { tone: "pending", text: "queued" };
  if (last.status === "running") return { tone: "active", text: "running" };
  if (last.status === "interrupted") return statusBadge(last.status);
  if (last.outcome && last.outcome.kind !== "failed") return outcomeBadge(last.outcome);
  return { tone: "warn", text: `attempt ${last.attempt} ${last.outcome ? "failed" : "was lost"}` };
}

/** What a thrifty pass has left out so far, in sentences. */
export function skippedIn({ triage, stages, selections }: Pass): string[] {
  return [
    triage?.decision === "stop" && `Triage stopped the task, and ${triage.best} is delivered.`,
    triage?.decision === "audit" && `Triage would have stopped with ${triage.best}. The task is refined as an audit.`,
    ...stages.map(
      ({ ended }) => ended?.shares && `${ended.mode}/${ended.label} shares the rollout of ${ended.shares}.`,
    ),
    ...selections.map(
      ({ started }) => started.settled === "nothing-changed" && `${started.mode}: no proposal changed the harness.`,
    ),
  ].filter((sentence) => typeof sentence === "string");
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 9_950) return `${(ms / 1000).toFixed(1)} s`;
  if (seconds < 120) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${(minutes / 60).toFixed(1)} h`;
}

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const clock = (time: string | number) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });
export const day = (time: string | number) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Control characters become their pictures, and those that reorder a line are spelled out. */
export function visible(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}
