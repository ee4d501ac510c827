import { digestOf } from "../../events/digest.ts";
import type { LaunchPins } from "../../events/launch.ts";
import { AgentName, PromptName } from "../../events/refine/terms.ts";
import type { PassInputs } from "../../events/task-events.ts";
import { plannedCalls } from "../../machines/refine/labels.ts";
import { whyRedo } from "./resume.ts";
import type { PassRecord } from "./task-record.ts";

/** Why a pass no longer stands, the library aside. */
export interface Staleness {
  /** Reasons to open a new pass. */
  reasons: string[];
  /** Changes that --keep-stale overrides. */
  overridden: string[];
}

export function promptsReadBy(inputs: Pick<PassInputs, "k" | "modes" | "control" | "pool" | "library">): PromptName[] {
  const planned = plannedCalls(inputs);
  const isRead: Partial<Record<PromptName, boolean>> = {
    compose: inputs.modes.includes("parallel"),
    "compose-round": inputs.modes.includes("sequential"),
    select: planned.selector > 0,
    reflect: planned.reflector > 0,
  };
  return PromptName.options.filter((name) => isRead[name] ?? true);
}

/** What changed between two passes' inputs, in words. Prompts are apart because they may be overridden. */
export function changesBetween(before: PassInputs, now: PassInputs): { inputs: string[]; prompts: string[] } {
  const differences: [boolean, string][] = [
    [before.task.request !== now.task.request, "the task's text changed"],
    [before.task.input !== now.task.input, "the task's input changed"],
    [before.harness !== now.harness, "the base harness changed"],
    [digestOf(before.rules) !== digestOf(now.rules), "the kind of deliverable or the source's rules changed"],
    [before.library !== now.library, `the library was turned ${now.library ? "on" : "off"}`],
    ...AgentName.options.map((name): [boolean, string] => [
      before.agents[name] !== now.agents[name],
      `the ${name} changed`,
    ]),
  ];
  return {
    inputs: differences.filter(([differs]) => differs).map(([, words]) => words),
    prompts: promptsReadBy(now)
      .filter((name) => before.prompts[name] !== now.prompts[name])
      .map((name) => `${name}.md changed`),
  };
}

export function mayKeepStale(pass: PassRecord, pins: LaunchPins): boolean {
  return pins.keepStale && pass.status === "ok";
}

export function stalenessOf(pass: PassRecord | null | undefined, now: PassInputs, pins: LaunchPins): Staleness {
  if (!pass) return { reasons: ["it has not run yet"], overridden: [] };
  const { inputs, prompts } = changesBetween(pass.inputs, now);
  const reasons = new Set(inputs);
  if (pass.inputs.modes.join() !== now.modes.join()) reasons.add("the modes changed");
  if (now.control && !pass.inputs.control) reasons.add("the control was added");
  if (!now.control && pass.inputs.control && pass.status === null) reasons.add("the control was dropped");
  if (pass.status !== null && pass.status !== "ok") reasons.add(`it ended ${pass.status}`);
  for (const call of pass.calls.values()) {
    const reason = whyRedo(call, pins);
    if (reason) reasons.add(reason);
  }
  if (reasons.size === 0 && mayKeepStale(pass, pins)) return { reasons: [], overridden: prompts };
  return { reasons: [...prompts, ...reasons], overridden: [] };
}
