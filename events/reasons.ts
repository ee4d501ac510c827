// The engine's reasons. A code and its values are stored, and so never change. The sentences are free to.

import { z } from "zod";
import { Usd } from "./agent.ts";
import { dollars } from "./dollars.ts";
import { reasonMaker, sentence, speaker } from "./reason.ts";

const text = z.string();
const texts = z.array(text);

export const ENGINE_SENTENCES = {
  /** Format 1 stored the sentence itself. */
  recorded: sentence({ text }, ({ text }) => text),

  // Why a launch stops.
  "asked-to": sentence({}, () => "it was asked to"),
  interrupted: sentence({}, () => "its process was told to stop, as by Ctrl-C"),
  "process-gone": sentence({}, () => "its process is gone"),
  "goes-on-elsewhere": sentence({}, () => "the run goes on in another process"),
  "call-blocked": sentence(
    { role: text, message: text },
    ({ role, message }) => `the ${role} cannot go on: ${message}`,
  ),
  "budget-spent": sentence(
    { spentUsd: Usd, budgetUsd: Usd, nextUsd: Usd, heldBackUsd: Usd.optional() },
    ({ spentUsd, budgetUsd, nextUsd, heldBackUsd }) => {
      const spent = `${dollars(spentUsd)} of the ${dollars(budgetUsd)} budget is spent`;
      const held = heldBackUsd ? `, ${dollars(heldBackUsd)} is held back for the test` : "";
      return `${spent}${held}, and the next call may cost ${dollars(nextUsd)}; raise --budget-usd to go on`;
    },
  ),

  // Why a task needs a new pass.
  "not-run": sentence({}, () => "it has not run yet"),
  unfinished: sentence({}, () => "it is unfinished"),
  "ended-badly": sentence({ status: text }, ({ status }) => `it ended ${status}`),
  "other-step": sentence({}, () => "its last pass was for another step"),
  "request-changed": sentence({}, () => "the task's text changed"),
  "input-changed": sentence({}, () => "the task's input changed"),
  "agent-changed": sentence({ agent: text }, ({ agent }) => `the ${agent} changed`),
  "prompt-changed": sentence({ prompt: text }, ({ prompt }) => `${prompt}.md changed`),
  leaking: sentence({}, () => "a rollout shows the task's new grading text"),
  "illegal-event": sentence({ detail: text }, ({ detail }) => detail),

  // Why a call is made, or an earlier result serves.
  "no-result": sentence({}, () => "it has no result yet"),
  "reads-changed": sentence({ parts: texts, prompt: text, agent: text }, ({ parts, prompt, agent }) => {
    const names: Record<string, string> = {
      prompt: `${prompt}.md`,
      request: "the task's text",
      input: "the task's input",
      agent: `the ${agent}`,
      harness: "its harness",
      library: "the library",
      evidence: "its evidence",
    };
    return `${parts.map((part) => names[part] ?? part).join(" and ") || "the method"} changed`;
  }),
  damaged: sentence({}, () => "a stored result is missing or damaged"),
  "limit-raised": sentence({ agent: text, limit: text }, ({ agent, limit }) => `the ${agent}'s ${limit} was raised`),
  unusable: sentence({}, () => "an earlier call gave nothing usable"),
  unchanged: sentence({}, () => "nothing that it reads has changed"),
  "task-ended-ok": sentence({}, () => "its task ended ok"),
};

export const because = reasonMaker(ENGINE_SENTENCES);
export const sayOfEngine = speaker(ENGINE_SENTENCES);
