// A whole method, made outside the engine: the solver does a task several times in a row, and the last output counts.

import { assign, setup } from "xstate";
import { z } from "zod";
import { CallOpening } from "../../events/call-events.ts";
import { Digest } from "../../events/digest.ts";
import { LaunchPins } from "../../events/launch.ts";
import { messagesOf } from "../../events/message.ts";
import { reasonMaker, sentence, speaker } from "../../events/reason.ts";
import { ENGINE_SENTENCES } from "../../events/reasons.ts";
import { launchEvents } from "../../events/run-events.ts";
import { PinnedTask } from "../../events/task.ts";
import { PassInputs, passEvents } from "../../events/task-events.ts";
import { keyOfBrief } from "../../machines/call-key.ts";
import { wanting } from "../../machines/wants.ts";
import { putText, putValue } from "../../services/base/blobs/blobs.ts";
import { putFiles } from "../../services/base/blobs/folder.ts";
import { registerMethod } from "../../services/decisions/methods.ts";

const RELAY = { name: "relay", version: 1 };
const own = { legs: z.int(), harness: Digest };
const Inputs = PassInputs.extend(own);
const Finished = z.object({ type: z.literal("relay.finished"), generation: z.int(), output: Digest.nullable() });
const SENTENCES = {
  "legs-changed": sentence({}, () => "the number of legs changed"),
  "leg-failed": sentence({ leg: z.int() }, ({ leg }) => `leg ${leg} failed`),
};
const reason = reasonMaker(SENTENCES);
const { wantsEvent, wantsCalls } = wanting();
const failedLegs = ({ outcomes }) => outcomes.flatMap(({ kind }, index) => (kind === "rollout" ? [] : [index + 1]));

const relayMachine = setup({
  guards: { allRun: ({ context }) => context.outcomes.length === context.inputs.legs },
  actions: { keepOutcome: assign(({ context, event }) => ({ outcomes: [...context.outcomes, event.outcome] })) },
}).createMachine({
  id: "relay",
  context: ({ input: { generation, inputs } }) => ({ generation, inputs, outcomes: [] }),
  initial: "running",
  states: {
    running: {
      meta: wantsCalls(({ outcomes }) => {
        const label = `leg${outcomes.length + 1}`;
        return [{ id: label, label, role: "solver", mode: "relay", prompt: "solve" }];
      }),
      on: { "call.ended": { actions: "keepOutcome" } },
      always: { guard: "allRun", target: "finishing" },
    },
    finishing: {
      meta: wantsEvent(({ generation, outcomes }) => ({
        type: "relay.finished",
        generation,
        output: outcomes.at(-1).output ?? null,
      })),
      on: { "relay.finished": "closing" },
    },
    closing: {
      meta: wantsEvent((context) => {
        const errors = failedLegs(context).map((leg) => reason("leg-failed", { leg }));
        return {
          type: "task.ended",
          generation: context.generation,
          status: errors.length > 0 ? "stumbled" : "ok",
          errors,
        };
      }),
      on: { "task.ended": "ended" },
    },
    ended: { type: "final" },
  },
});

function briefOf({ inputs: { task, harness, prompts } }, { role, mode, label }) {
  const rules = { deliverable: "files", answerKeyPaths: [], requiredPhrases: [], guidance: "" };
  return { role, mode, label, task, harness, rules, prompt: { name: "solve", template: prompts.solve } };
}

export const relayMethod = {
  log: "main",
  vocabulary: {
    method: RELAY,
    ...messagesOf(
      z.discriminatedUnion("type", launchEvents({ pins: LaunchPins.extend(own) })),
      z.discriminatedUnion("type", [...passEvents(Inputs, z.enum(["ok", "stumbled"]), CallOpening.shape), Finished]),
    ),
    tasks: z.array(PinnedTask),
    say: speaker({ ...ENGINE_SENTENCES, ...SENTENCES }),
  },
  charts: {
    task: relayMachine,
    routes: { "relay.finished": { kind: "noted" } },
    briefOf,
    keyOf: (context, request) => keyOfBrief(RELAY, briefOf(context, request), context.inputs),
    expected: () => ({ kind: "rollout" }),
    shapeOf: ({ legs }) => legs,
  },
  projection: {
    inputsOf: ({ legs, harness }) => ({ legs, harness }),
    changes: (before, now) => (before.legs === now.legs ? [] : [reason("legs-changed")]),
    apply: ({ pass }, event) => event.type === "relay.finished" && Object.assign(pass, { output: event.output }),
    deliverables: ({ output }) => new Map(output ? [["output", output]] : []),
  },
};

registerMethod(relayMethod);

/** Stores what a launch reads, and gives its pins and tasks. */
export async function pinRelay(blobs, { ids = ["a"], solver = {}, prompt = "Run.", ...changes } = {}) {
  const empty = await putFiles(blobs, new Map());
  const tasks = [];
  for (const id of ids) tasks.push({ id, domain: id, request: await putText(blobs, `Do ${id}.`), input: empty });
  const agent = {
    kind: "command",
    command: ["relay"],
    env: [],
    timeoutSeconds: 60,
    maxTurns: 9,
    maxUsd: 1,
    sandbox: "none",
  };
  const pins = {
    ...{ method: RELAY, legs: 3, harness: empty, tasks: await putValue(blobs, tasks) },
    prompts: { solve: await putText(blobs, prompt) },
    agents: { solver: { ...agent, ...solver } },
    ...{
      retry: { attempts: 1, delaySeconds: 0 },
      leaseSeconds: 30,
      domainsAtOnce: null,
      budgetUsd: null,
      keepStale: false,
    },
    ...changes,
  };
  return { pins, tasks };
}
