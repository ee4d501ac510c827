// A method that no file of the viewer has heard of, and what the pages of every method share.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { NO_SPEND } from "../../events/agent.ts";
import { launchAndDrive } from "../../services/client/drive.ts";
import { Session } from "../../services/client/session.ts";
import { prepareLog } from "../../services/launch/start.ts";
import { BlobStore } from "../../services/store/blob-store.ts";
import { readJournal } from "../../services/store/journal/stored-run.ts";
import { newServedProject } from "../support/project.ts";
import { pinRelay } from "../support/relay-method.ts";
import { usual } from "../support/scripted-agent.ts";
import { inChromium, PHONE, sees, tab, withViewer } from "./browser.ts";
import { fits } from "./hands.ts";

const { test, open } = inChromium();
const project = await newServedProject({ settings: { k: 1, mode: "parallel" } });
const command = {
  missing: async () => [],
  async run({ task, label, folders, record }) {
    writeFileSync(join(folders.workspace, "output/baton.txt"), `baton of ${label}`);
    await record({ type: "text", text: "Ran." });
    const ending =
      task === "fails" ? { kind: "failed", failure: "error", message: "dropped it" } : { kind: "finished" };
    return { ending, reply: "", spend: NO_SPEND };
  },
};

/** One that is not driven is as a killed process leaves it. */
function relay(run, settings, { isDriven = true } = {}) {
  return project.using(async ({ location }) => {
    const session = new Session(location, project.directory, { run, agents: { command } });
    const store = await session.store();
    const blobs = new BlobStore(store, run, { mends: true });
    await prepareLog(store, run, "main", blobs);
    const [{ pins }, journal] = [await pinRelay(blobs, settings), await readJournal(store, run)];
    if (isDriven) await launchAndDrive(session, { store, journal, blobs }, { pins }, { concurrency: 2 }, {});
    else await journal.appendToRun(() => [{ type: "launch.started", launch: 1, pins, beacon: "nobody" }]);
    await session.close();
  });
}

test("its run, calls and statechart are shown from its definition, and the keys walk the chosen pass", async () => {
  await relay("relay", { legs: 1 });
  await relay("relay", { legs: 2 });
  await withViewer(project, async (url) => {
    const page = await open(url, "/runs/relay?at=abc");
    await page.locator(".task-row", { hasText: "ok" }).click();
    await page.locator(".span", { hasText: "leg2" }).click();
    await sees(page, ".file pre", "baton of leg2");
    await tab(page, "Machines");
    await tab(page, "Pass 1");
    await sees(page, ".slider", /(\d+) of \1/);
    await page.getByLabel("Machine", { exact: true }).focus();
    for (const state of ["closing", "finishing"]) {
      await page.keyboard.press("ArrowLeft");
      await sees(page, "[data-machine=relay] .state.active .state-name", state);
    }
    assert.not.match(page.url(), "of=");
    await tab(page, "Events");
    await sees(page, ".event-row", "call.ended");
  });
});

test("the list counts failures in words, and a killed run's chart lights no state", async () => {
  await relay("failed", { legs: 1, ids: ["fails"] });
  await relay("killed", {}, { isDriven: false });
  await withViewer(project, async (url) => {
    const page = await open(url, "/");
    await sees(page, ".run-row .status.failed", "done, 1 failed");
    await page.locator(".run-row", { hasText: "killed" }).click();
    await tab(page, "Machine");
    await sees(page, ".in-state", "interrupted; it had come to live.running");
    await sees(page, ".state.stopped", "running");
    assert.is(await page.locator(".state.active").count(), 0);
  });
});

test("an open report follows a judging that makes no call, and its plots fit a phone", async () => {
  const weigh = (weight) =>
    project.write(
      "tasks/tax/a/grading/rubric.yaml",
      `criteria:\n  - text: It is easy\n    weight: ${weight}\n  - text: It is hard\n`,
    );
  project.agent.script = (call) =>
    call.role === "judge"
      ? { reply: `<verdict>${call.prompt.includes("It is easy") ? "pass" : "fail"}</verdict>` }
      : usual(call);
  weigh(1);
  await project.run({ run: "weighed" });
  await withViewer(
    project,
    async (url, client) => {
      await client.judge({});
      const page = await open(url, "/runs/weighed/report", PHONE);
      await sees(page, ".report td", "50.0%");
      weigh(3);
      assert.is((await client.judge({})).newCalls, 0);
      await sees(page, ".report td", "75.0%");
      const { x, width } = await page.locator(".report svg:visible").first().boundingBox();
      assert.ok(x + width <= PHONE.viewport.width);
      await fits(page);
    },
    { run: "weighed" },
  );
});

test.run();
