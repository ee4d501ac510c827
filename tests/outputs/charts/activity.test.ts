import { test } from "uvu";
import * as assert from "uvu/assert";
import { callMachine } from "../../../machines/call.ts";
import { start, step } from "../../../machines/instance.ts";
import { selectionMachine } from "../../../machines/refine/selection.ts";
import { taskMachine } from "../../../machines/refine/task.ts";
import { newRun } from "../../../machines/run.ts";
import { activeStates, transitionsAtStart, transitionsTaken } from "../../../services/outputs/charts/activity.ts";
import { machineChart } from "../../../services/outputs/charts/machines.ts";

const ids = (transitions) => transitions.map(({ id }) => id);
const inputs = { k: 1, modes: ["parallel"], control: false, task: { id: "a" }, rules: "", library: false };

test("an event takes its own transition and the eventless ones after it, and changes nothing", () => {
  const created = start(callMachine, { generation: 1, call: "c", retry: { attempts: 3, delaySeconds: 0 } });
  const running = [{ type: "call.requested" }, { type: "call.claimed", attempt: 1 }].reduce(step, created);
  const before = JSON.stringify(running.snapshot);
  const report = { type: "call.reported", attempt: 1, time: 0, outcome: { kind: "failed", failure: "error" } };
  const taken = transitionsTaken(running, report);
  assert.equal(
    taken.map(({ guard, target }) => `${guard} ${target}`),
    ["holdsLease call.reported", "mayRetry call.waiting"],
  );
  assert.equal(
    taken,
    machineChart("call").transitions.filter(({ id }) => ids(taken).includes(id)),
  );
  assert.is(JSON.stringify(running.snapshot), before);
  assert.equal(transitionsTaken(running, { ...report, attempt: 2 }), []);
});

test("a transition of the root is found, and a nested state is active with its parents", () => {
  const launch = { type: "launch.started", launch: 1 };
  assert.equal(ids(transitionsTaken(newRun(), launch)), ["run:launch.started:0"]);
  assert.equal(activeStates(step(newRun(), launch)).sort(), ["run", "run.live", "run.live.running"]);
});

test("every region of a parallel state is active, and takes its own transitions", () => {
  const task = start(taskMachine, { generation: 1, inputs });
  const [{ request }] = task.wants;
  const ended = { type: "call.ended", call: request.id, outcome: { kind: "rollout", trajectory: "t" } };
  assert.equal(
    transitionsTaken(task, ended).map(({ target }) => target),
    [
      "task.bases",
      "task.basesEnded",
      "task.refining",
      "task.refining.sequential.skipped",
      "task.refining.control.skipped",
    ],
  );
  const leaves = activeStates(step(task, ended)).filter((id) => id.split(".").length === 4);
  assert.equal(leaves.sort(), [
    "task.refining.control.skipped",
    "task.refining.parallel.awaitingTurn",
    "task.refining.sequential.skipped",
  ]);
});

test("a machine may move as it starts, and takes nothing once it has ended", () => {
  const input = { started: { generation: 1, mode: "parallel", pool: [] }, inputs };
  assert.equal(ids(transitionsAtStart(selectionMachine, input)), ["selection.screening:always:0"]);
  const made = { type: "selection.made" };
  assert.equal(transitionsTaken(step(start(selectionMachine, input), made), made), []);
});

test.run();
