import { createInterface } from "node:readline";
import * as assert from "uvu/assert";
import { commandAgent } from "../../services/agents/command/command-agent.ts";
import { serversOf } from "../support/embedded-server.ts";
import { newProject } from "../support/project.ts";
import { until } from "../support/wait.ts";
import { inChromium, sees, tab, taskPath, withViewer } from "./browser.ts";

const { test, open } = inChromium();
const project = await newProject({ tasks: ["tax/a", "tax/b"] });
project.agent.usd = 0.25;

/** Below the ports that the system hands out, so that no other test can be given it during a restart. */
const PORT = 20_000 + (process.pid % 10_000);

async function startUi() {
  const process = project.cli(["ui", "--port", String(PORT)]);
  const { value: url } = await createInterface(process.stdout)[Symbol.asyncIterator]().next();
  if (!url) throw new Error((await process).stderr);
  return { url, stop: (signal = "SIGINT") => process.kill(signal) && process };
}

test("a page that was opened before any run follows one to its end, with a running call's steps", async () => {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const command = {
    ...commandAgent,
    async run(call) {
      await call.record({ type: "text", text: `I am reading ${call.task}` });
      await released;
      return commandAgent.run(call);
    },
  };
  await withViewer(project, async (url) => {
    const page = await open(url);
    await sees(page, ".empty", "No runs yet");
    assert.is(page.url(), new URL("/", url).href, "the token leaves the address");
    const running = project.using((client) => client.run(), { run: "first", agents: { command } });
    await page.locator(".run-row", { hasText: "running" }).click();
    await sees(page, ".workers", "2 calls");
    await page.locator(".task-row", { hasText: "bases" }).first().click();
    await page.locator(".node", { hasText: "running" }).click();
    await sees(page, ".step", "I am reading tax/a");
    await sees(page, ".links", "live preview");
    await page.evaluate("window.neverReloaded = true");

    await project.using((client) => client.export("live.tar"));

    release();
    await sees(page, ".step", "worked out");
    await tab(page, "first");
    const { spend } = await running;
    await sees(page, ".title .status", "done");
    await sees(page, ".figures", "2 of 2");
    await sees(page, ".figures", `$${spend.usd.toFixed(2)}`);
    assert.ok(await page.evaluate("window.neverReloaded"));
  });
});

test("the slider and the keys light other states, and the address keeps the moment", async () => {
  const events = await project.events({ task: "tax/a" });
  const index = events.findIndex(({ type, data }) => type === "call.ended" && data.call === "base1");
  await withViewer(project, async (url) => {
    const page = await open(url, taskPath("first", "tax/a", "machines"));
    const isLit = (state) => page.locator(`.state.active[data-state="${state}"]`).waitFor();
    await isLit("task.ended");
    await page.getByRole("slider").fill("1");
    await isLit("task.bases");
    assert.is(await page.locator('.active[data-state="task.ended"]').count(), 0);

    await page.getByRole("slider").fill(String(index));
    await sees(page, ".slider", "call.reported");
    await page.keyboard.press("ArrowRight");
    await isLit("task.refining");
    await page.locator('.taken[data-source="task.basesEnded"][data-target="task.refining"]').waitFor();
    assert.is(new URL(page.url()).searchParams.get("at"), String(events[index].seq));

    await page.reload();
    await isLit("task.refining");
    await sees(page, ".slider", "call.ended");
    await tab(page, "Flow");
    await page.keyboard.press("ArrowLeft");
    await sees(page, ".slider", "call.reported");
    await sees(page, ".node", /base1\s*delivered/);
    await sees(page, ".node.planned", "select");
    await page.keyboard.press("u");
    await sees(page, ".figures", "0 of 2");
    await tab(page, "Library");
    await sees(page, ".empty", "No lessons yet");
    await page.keyboard.press("l");
    await sees(page, ".figures", "2 of 2");
    await sees(page, ".lesson", "a sum");
  });
});

test("a run that was exported in the middle of a call and imported is shown as interrupted", async () => {
  const other = await newProject({ tasks: [], agent: project.agent });
  await withViewer(other, async (url, client) => {
    await client.import(project.path("live.tar"));
    const page = await open(url);
    await page.locator(".run-row", { hasText: "interrupted" }).click();
    await sees(page, ".task-row", "unfinished");
    assert.is(await page.locator(".workers").count(), 0);
    await page.locator(".task-row").first().click();
    await page.locator(".node", { hasText: "interrupted" }).click();
    await sees(page, ".advice", "the run stopped while it was under way");
    await tab(page, "Request");
    await sees(page, "pre", "Add up the numbers of tax/a");
  });
});

test("an open page goes on after the viewer and the NATS server have restarted", async () => {
  let ui = await startUi();
  try {
    const page = await open(ui.url, "/runs/first");
    await sees(page, ".figures", "2 of 2");
    await page.evaluate("window.neverReloaded = true");
    assert.is((await ui.stop()).exitCode, 0);
    await sees(page, "[role=alert]", "Disconnected");
    ui = await startUi();
    await page.getByRole("alert").waitFor({ state: "detached" });

    const servers = () => serversOf(project.path(".harness2"));
    const server = servers().at(-1);
    process.kill(server, "SIGSTOP");
    await sees(page, "[role=alert]", "NATS server does not answer").finally(() => process.kill(server, "SIGKILL"));
    await until(() => servers().at(-1) !== server);
    project.addTask("tax/c");
    await project.run({ run: "first", extend: true });
    await sees(page, ".figures", "3 of 3");
    await page.getByRole("alert").waitFor({ state: "detached" });
    assert.ok(await page.evaluate("window.neverReloaded"));
  } finally {
    await ui.stop();
  }
});

test.run();
