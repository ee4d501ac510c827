// A code and its values are stored, and so never change. These sentences are for people, and are free to.

import { z } from "zod";
import { Limit } from "../agent.ts";
import { Reason, reasonMaker, sentence, speaker } from "../reason.ts";
import { ENGINE_SENTENCES } from "../reasons.ts";

/** An ending repeats up to 6k errors and must fit one message. Each error's own event holds it in full. */
export const MAX_ERROR_CHARS = 600;

/** Keeps both ends: the start names the stage, and the end holds the last cause. */
export function abridged(text: string, maxChars: number): string {
  const characters = [...text];
  if (characters.length <= maxChars) return text;
  const half = Math.floor(maxChars / 2);
  return `${characters.slice(0, half).join("")}…${characters.slice(1 - half).join("")}`;
}

const text = z.string();
const message = { message: text };
const dropped = z.array(z.object({ label: text, cause: Reason }));

export const REFINE_SENTENCES = {
  // Why a call's result cannot be used.
  "call-failed": sentence(message, ({ message }) => `the call failed: ${message}`),
  withheld: sentence(message, ({ message }) => `it was withheld: ${message}`),
  "no-evidence": sentence(message, ({ message }) => `no evidence: ${message}`),
  "no-trajectory": sentence({ stoppedAt: Limit.optional() }, ({ stoppedAt }) =>
    stoppedAt
      ? `the solver ${stoppedAt === "timeoutSeconds" ? "timed out" : "was stopped"} at agents.solver.${stoppedAt}, with nothing printed or saved`
      : "the solver left no trajectory: it printed, said and did nothing",
  ),
  "nothing-delivered": sentence({}, () => "it delivered nothing"),
  "edit-rejected": sentence({ problems: text }, ({ problems }) => `rejected: ${problems}`),
  "not-an-edit": sentence({ kind: text }, ({ kind }) => `an edit was expected, not a ${kind}`),
  "not-a-reflection": sentence(
    { kind: text },
    ({ kind }) => `a reflection was expected, but the result was of kind ${kind}`,
  ),

  // Why a stage, a mode or a task went wrong.
  "fell-back": sentence({ attempts: z.array(Reason) }, ({ attempts }, say) => attempts.map(say).join("; then ")),
  "step-failed": sentence({ mode: text, step: text, cause: Reason }, ({ mode, step, cause }, say) =>
    abridged(`${mode}/${step}: ${say(cause)}`, MAX_ERROR_CHARS),
  ),
  "base-failed": sentence({ label: text, cause: Reason }, ({ label, cause }, say) => `${label}: ${say(cause)}`),

  // Why a selection came out as it did.
  "selector-said": sentence({ text }, ({ text }) => text),
  "only-final": sentence({}, () => "the only final"),
  "all-equal": sentence({}, () => "every candidate delivered the same"),
  "triage-stopped": sentence({}, () => "triage found nothing to gain over this base"),
  "nothing-changed": sentence({}, () => "no proposal changed the harness, and triage found this base the best"),
  "same-output": sentence({ label: text }, ({ label }) => `it delivered the same as ${label}`),
  "no-candidate": sentence({ dropped }, ({ dropped }, say) => {
    return `no candidate to choose from (${dropped.map(({ label, cause }) => `${label}: ${say(cause)}`).join("; ")})`;
  }),
  "invalid-choice": sentence({ problem: text }, ({ problem }) => `the selector's reply was invalid: ${problem}`),
  "unknown-choice": sentence({}, () => "the selector named no known candidate"),
  "selector-without-evidence": sentence(message, ({ message }) => `no evidence for the selector: ${message}`),
  "selector-failed": sentence(message, ({ message }) => `the selector call failed: ${message}`),

  // Why a task needs a new pass.
  "harness-changed": sentence({}, () => "the base harness changed"),
  "edit-rules-changed": sentence({}, () => "protect or --general changed"),
  "rules-changed": sentence({}, () => "the kind of deliverable or the source's rules changed"),
  "library-switched": sentence({ on: z.boolean() }, ({ on }) => `the library was turned ${on ? "on" : "off"}`),
  "thrifty-switched": sentence({ on: z.boolean() }, ({ on }) => `--thrifty was turned ${on ? "on" : "off"}`),
  "components-changed": sentence({}, () => "the components that the solver can use changed"),
  "modes-changed": sentence({}, () => "the modes changed"),
  "control-added": sentence({}, () => "the control was added"),
  "control-dropped": sentence({}, () => "the control was dropped"),
  "lesson-new": sentence({ task: text }, ({ task }) => `the lesson of ${task} is new`),
  "lesson-gone": sentence({ task: text }, ({ task }) => `the lesson of ${task} is gone`),
  "lesson-changed": sentence({ task: text }, ({ task }) => `the lesson of ${task} changed`),
  "lesson-may-change": sentence({ task: text }, ({ task }) => `the lesson of ${task} may change`),
  "library-reordered": sentence({}, () => "the order of the library changed"),
};

export const refineReason = reasonMaker(REFINE_SENTENCES);
export const sayOfRefine = speaker({ ...ENGINE_SENTENCES, ...REFINE_SENTENCES });
