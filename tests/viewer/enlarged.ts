// One real task's events, copied for many tasks straight into the log, a message for each.
import * as assert from "uvu/assert";
import { FORMAT_VERSION } from "../../events/message.ts";
import { putValue } from "../../services/base/blobs/blobs.ts";
import { mapAtMost } from "../../services/base/concurrency.ts";
import { writeMessage } from "../../services/decisions/methods.ts";
import { readLaunches, withLaunch } from "../../services/store/journal/stored-run.ts";
import { Log } from "../../services/store/log.ts";

const APPENDS_AT_ONCE = 100;

/** Launches the run again with `count` tasks like its `tax/a`. `finish` logs some of them, from start to end. */
export async function enlarge(store, name: string, count: number, { trajectory = undefined } = {}) {
  const run = await withLaunch(store, await readLaunches(store, name));
  const [task, messages] = [run.scope.taskById.get("tax/a"), []];
  await run.journal.on("message", (message) => messages.push(message)).readSubject(task.id);
  const original = messages.flatMap(({ events }) => events);
  const log = new Log(store, name);
  const long = trajectory && (await run.blobs.put(trajectory));
  const tasks = Array.from({ length: count }, (_, index) => ({ ...task, id: `tax/t${index + 1}` }));
  const pins = { ...run.launch.pins, tasks: await putValue(run.blobs, tasks) };
  await run.journal.appendToRun(() => [{ ...run.launch, launch: 2, pins }]);
  const changed = (event, task) => ({
    ...event,
    ...(event.type === "pass.opened" && { launch: 2, inputs: { ...event.inputs, task } }),
    ...(long && event.transcript && { transcript: { ...event.transcript, trajectory: long } }),
  });
  async function finish(some): Promise<void> {
    const landed = await mapAtMost(APPENDS_AT_ONCE, some, (task: { id: string }) => {
      const events = original.map((event) => changed(event, task));
      const message = { version: FORMAT_VERSION, method: pins.method, time: Date.now(), previous: null, events };
      return log.append(task.id, writeMessage({ ...message, task: task.id }), 0);
    });
    assert.ok(landed.every(Boolean));
  }
  return { tasks, finish };
}
