// Reading all that was sent to the model: while a call runs, after it is lost, and through an agent CLI.
import * as assert from "uvu/assert";
import { CLIS, KEY, PRICE } from "../agents/cli/clis.ts";
import { startModelServer } from "../support/model-server.ts";
import { newServedProject } from "../support/project.ts";
import { inChromium, sees, taskPath, withViewer } from "./browser.ts";
import { answerOf, byKeys, fits } from "./hands.ts";

const { test, open } = inChromium("claude", "bwrap");
const WAIT = "sleep 300";
const shown = (page, title) =>
  page
    .locator(".sent", { has: page.getByText(title, { exact: true }) })
    .last()
    .locator("pre")
    .textContent();

async function projectWith(kind, model, script, settings = {}) {
  const server = await startModelServer(script);
  const solver = { kind, model, baseUrl: server.baseUrl, apiKeyEnv: "MODEL_KEY", price: PRICE };
  const files = { ".env": `MODEL_KEY=${KEY}` };
  return { server, project: await newServedProject({ files, settings: { agents: { solver }, ...settings } }) };
}

test("the built-in agent's call can be read while it runs, and after its worker is killed", async () => {
  let release: (step: object) => void;
  const released = new Promise<object>((resolve) => {
    release = resolve;
  });
  const script = () =>
    server.requests.length === 1 ? { text: "I will wait.", tool: "bash", args: { command: WAIT } } : released;
  const { server, project } = await projectWith("builtin", "openai/scripted", script, { leaseSeconds: 3 });
  const stop = new AbortController();
  const workers = [];
  const startWorker = () => workers.push(project.cli(["worker", "--concurrency", "1", "--roles", "solver"]));
  await withViewer(project, async (url, client) => {
    const running = project.using((client) => client.run({ concurrency: 0 }, { signal: stop.signal }), { run: "far" });
    try {
      const page = await open(url);
      await byKeys(page, ".run-row", "far");
      await sees(page, ".advice", "no worker offers the solver (1 call waiting); start harness2 worker");
      await fits(page);
      await page.goto(new URL(taskPath("far", "tax/a", "events"), url).href);
      await byKeys(page, ".event-row", "call.requested");
      const top = () => page.locator(".event-row").first().innerText();
      const before = await top();
      startWorker();
      await sees(page, "button", "new event");
      assert.is(await top(), before, "an open event keeps its place");
      await byKeys(page, "button", "new event");
      await sees(page, ".event-row", "call.claimed");

      await byKeys(page, ".tabs a", "Flow");
      await byKeys(page, ".node", "running");
      await sees(page, ".step", new RegExp(`bash\\s*running.*${WAIT}`));
      const clock = page.locator(".facts div", { hasText: "Running for" });
      await clock.filter({ hasNotText: await clock.locator("dd").innerText() }).waitFor();
      await fits(page);
      await byKeys(page, ".choices a", "Prompt");
      const [request] = server.requests;
      assert.equal(
        [await shown(page, "System message"), await shown(page, "First message")],
        [request.system, request.prompt],
      );
      assert.match(request.system, "Work carefully.");
      await byKeys(page, ".sent summary", "Tools");
      assert.equal((await shown(page, "Tools")).match(/(?<=^- name: ).*/gm), request.tools);
      await fits(page);

      workers[0].kill("SIGKILL");
      await sees(page, ".call .advice", /Attempt 1 was lost: its worker, .* was killed/);
      await sees(page, ".facts", /Took\s*unknown\s*Spend\s*unknown cost/);
      assert.is(await shown(page, "System message"), request.system);
      const { pass } = await answerOf(url, "task", { run: "far", task: "tax/a" });
      assert.ok(pass.calls[0].attempts[0].sent.openings[0].system, "the log itself holds what was sent");
      await fits(page);

      await page.goto(new URL(`${taskPath("far", "tax/a", "call")}?call=base1`, url).href);
      await sees(page, ".step", /bash\s*cut off/);
      startWorker();
      await sees(page, ".choices a", "Attempt 2, running");
      release({ text: "Nothing to add up." });
      await sees(page, ".step", "Nothing to add up.");
      await page.locator(".choices a", { hasText: "Attempt 2, running" }).waitFor({ state: "detached" });
      await sees(page, ".choices a[aria-current]", "Trajectory");
    } finally {
      stop.abort();
      for (const worker of workers) worker.kill("SIGKILL");
      await Promise.all([running, ...workers]).finally(server.close);
    }
    const { reason } = await running;
    assert.not.match(reason ?? "", "interrupted");
    assert.equal((await client.verify()).faults, []);
  });
});

test("an agent CLI's call shows what it was given, and what the gateway saw", async () => {
  const cli = CLIS["claude-code"];
  const { server, project } = await projectWith("claude-code", cli.model, () => cli.shell(WAIT), { sandbox: "auto" });
  const stop = new AbortController();
  await withViewer(project, async (url) => {
    const running = project.using((client) => client.run({}, { signal: stop.signal }), { run: "cli" });
    try {
      const page = await open(url);
      await byKeys(page, ".run-row", "cli");
      await byKeys(page, ".task-row", "running");
      await byKeys(page, ".node", "running");
      await sees(page, ".step", new RegExp(`Bash\\s*running.*${WAIT}`));
      stop.abort();
      await running;
      await byKeys(page, ".choices a", "Prompt");
      await sees(page, ".call", "as the gateway saw it");
      assert.match(await shown(page, "Prompt"), "Add up the numbers of tax/a");
      const system = await shown(page, "System message");
      for (const line of server.requests.at(-1).system.split("\n"))
        assert.ok(system.replaceAll("\n", "").includes(line), line);
      assert.match(system, "Work carefully.");
      await fits(page);
    } finally {
      stop.abort();
      await running.finally(server.close);
    }
  });
});

test.run();
