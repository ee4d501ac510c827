import { test } from "uvu";
import * as assert from "uvu/assert";
import { z } from "zod";
import { decode, encode } from "../../events/codec.ts";
import { FORMAT_VERSION } from "../../events/message.ts";
import { because } from "../../events/reasons.ts";
import { refineReason, sayOfRefine } from "../../events/refine/reasons.ts";
import { ShownTaskEvent } from "../../events/refine/shown-events.ts";
import { MAX_K, REFINE } from "../../events/refine/terms.ts";
import { agrees } from "../../machines/agreement.ts";
import { readMessage, writeMessage } from "../../services/decisions/methods.ts";
import { edit, failed, opening, play } from "../machines/driver.ts";
import { launchOf } from "../simulation/scenario.ts";

const ENVELOPE = { time: 0, previous: null, task: "a" };
const stored = (events) =>
  decode(z.any(), writeMessage({ version: FORMAT_VERSION, method: REFINE, ...ENVELOPE, events }));
const troubled = () => play({ k: 1, modes: ["parallel"] }, { "parallel/(inv1/edit|agg1/rollout)": failed() });

test("a stored event has the sentences that the first release gave, with their codes beside them", () => {
  const { events } = stored(troubled().events);
  for (const event of events) assert.equal(ShownTaskEvent.parse(event), event);
  const { errors, errorCodes } = events.at(-1);
  assert.equal(errors, [
    "parallel/inv1: the call failed: it broke",
    "parallel/select: no candidate to choose from (agg1: the call failed: it broke)",
  ]);
  assert.equal(
    errorCodes.map(({ code, step, cause }) => [code, step, cause.code]),
    [
      ["step-failed", "inv1", "fell-back"],
      ["step-failed", "select", "no-candidate"],
    ],
  );
});

test("a stored sentence is not read where there is a code, and is kept as it is where there is none", () => {
  const message = stored([{ ...opening(), reasons: [because("not-run")] }]);
  const [{ reasonCodes, ...event }] = message.events;
  const reasonsIn = (changes) => readMessage(encode({ ...message, ...changes })).events[0].reasons;
  assert.equal(reasonsIn({ events: [{ ...event, reasons: ["other words"], reasonCodes }] }), [{ code: "not-run" }]);
  const format1 = { version: 1, method: undefined, events: [{ ...event, reasons: ["old words"] }] };
  assert.equal(reasonsIn(format1).map(sayOfRefine), ["old words"]);
});

test("a code that is unknown or lacks its values is shown as the code", () => {
  const reasons = [{ code: "later" }, { code: "constructor" }, { code: "budget-spent", spentUsd: "much" }];
  assert.equal(reasons.map(sayOfRefine), ["later", "constructor", "budget-spent"]);
});

test("replay holds a logged event to its codes and values, and to no wording", () => {
  const wanted = { error: refineReason("call-failed", { message: "a" }), rollout: failed(), ok: false };
  const fits = (changes) => agrees({ ...wanted, ...changes }, wanted);
  assert.ok(fits({ error: because("recorded", { text: "any words" }) }));
  assert.ok(fits({ rollout: failed("error", { message: "other words" }) }));
  for (const changes of [
    { error: null },
    { error: { code: "withheld", message: "a" } },
    { rollout: failed("limit") },
    { ok: true },
    { more: 1 },
  ]) {
    assert.not(fits(changes), JSON.stringify(changes));
  }
  assert.not(agrees({ error: because("recorded", { text: "a" }) }, { error: null }));
});

test("a launch with a prompt, an agent and a kind of agent of a later release is read whole", () => {
  const agent = { kind: "robot", env: [], timeoutSeconds: 1, maxTurns: 1, sandbox: "none" };
  const { pins } = launchOf({ shape: { k: 1, modes: ["parallel"] }, domains: [] }, { budgetUsd: null });
  const later = {
    ...pins,
    prompts: { ...pins.prompts, later: pins.harness },
    agents: { ...pins.agents, solver: agent, later: agent },
  };
  const events = [{ type: "launch.started", launch: 1, beacon: "", pins: later, shared: null }];
  assert.equal(
    readMessage(writeMessage({ version: FORMAT_VERSION, method: REFINE, ...ENVELOPE, task: null, events })).events,
    events,
  );
});

test("the longest ending fits in a message of 1 MiB", () => {
  const long = failed("error", { message: "x".repeat(1_000) });
  const { stored: messages } = play(
    { k: MAX_K },
    { ".*/edit": [edit("bad", Array(40).fill("y".repeat(200)))], ".*/repair": long },
  );
  assert.ok(Math.max(...messages.map(({ length }) => length)) < 2 ** 20);
});

test.run();
