// One real task's events, copied for 2,000 tasks straight into the log.
import * as assert from "uvu/assert";
import { FORMAT_VERSION } from "../../events/message.ts";
import { putValue } from "../../services/base/blobs/blobs.ts";
import { writeMessage } from "../../services/decisions/methods.ts";
import { openStore } from "../../services/store/connection.ts";
import { loadTask } from "../../services/store/journal/stored-run.ts";
import { Log } from "../../services/store/log.ts";
import { newProject } from "../support/project.ts";
import { inChromium, sees, tab, withViewer } from "./browser.ts";

const [TASKS, STEPS, STEP_BYTES, APPENDS_AT_ONCE] = [2_000, 5_000, 10_000, 100];
const { test, open } = inChromium();
const project = await newProject();
await project.run({ run: "large" });

async function enlarge(store): Promise<void> {
  const { run, task, messages } = await loadTask(store, "large", "tax/a");
  const original = messages.flatMap(({ events }) => events);
  const log = new Log(store, "large");
  const line = (index) =>
    `${JSON.stringify({ type: "text", text: `step ${index + 1} ${"x".repeat(STEP_BYTES)} end` })}\n`;
  const trajectory = await run.blobs.put(
    Buffer.from(Array.from({ length: STEPS }, (_, index) => line(index)).join("")),
  );
  const tasks = Array.from({ length: TASKS }, (_, index) => ({ ...task, id: `tax/t${index + 1}` }));
  const pins = { ...run.launch.pins, tasks: await putValue(run.blobs, tasks) };
  await run.journal.appendToRun(() => [{ ...run.launch, launch: 2, pins }]);
  const changed = (event, task) => ({
    ...event,
    ...(event.type === "pass.opened" && { launch: 2, inputs: { ...event.inputs, task } }),
    ...(event.transcript && { transcript: { ...event.transcript, trajectory } }),
  });
  for (let start = 0; start < TASKS; start += APPENDS_AT_ONCE) {
    const appends = tasks.slice(start, start + APPENDS_AT_ONCE).map((task) => {
      const events = original.map((event) => changed(event, task));
      return log.append(
        task.id,
        writeMessage({
          version: FORMAT_VERSION,
          method: pins.method,
          time: Date.now(),
          previous: null,
          task: task.id,
          events,
        }),
        0,
      );
    });
    assert.ok((await Promise.all(appends)).every(Boolean));
  }
}

test("2,000 tasks and a 50 MB trajectory reach the page in small parts", () =>
  withViewer(project, async (url, client) => {
    const store = await openStore(client.location, () => {});
    await enlarge(store).finally(store.close);
    const page = await open(url, "/runs/large");
    const sizes = [];
    page.on("response", (response) => sizes.push(Number(response.headers()["content-length"] ?? 0)));
    const press = (name) => page.getByRole("button", { name, exact: true }).first().click();

    await sees(page, ".pager", "1–50 of 2,000");
    assert.is(await page.locator(".task-row").count(), 50);
    const slider = page.getByRole("slider");
    await slider.fill(String(Math.round(Number(await slider.getAttribute("max")) / 2)));
    await sees(page, ".figures", /Tasks ended(999|1,000) of 2,000/);
    await press("To latest");
    await tab(page, "Events");
    await press("Last");
    await sees(page, ".event-row", "launch 1");

    await tab(page, "Tasks");
    await page.getByRole("searchbox").fill("T2000");
    await page.locator(".task-row", { hasText: "t2000" }).click();
    await page.locator(".node", { hasText: "base1" }).click();
    await tab(page, "Trajectory");
    await sees(page, ".links", "5,000 steps");
    await press("Last");
    await sees(page, ".step", "step 5000 x");
    assert.is(await page.locator(".step").count(), 50);
    await press("Show more");
    await sees(page, ".step", "x end");
    assert.ok(
      Math.max(...sizes) > 100_000 && Math.max(...sizes) < 200_000,
      `the largest answer had ${Math.max(...sizes)} bytes`,
    );
  }));

test.run();
