// Learning what went wrong with a task, and what to do about it.
import * as assert from "uvu/assert";
import { commandAgent } from "../../services/agents/command/command-agent.ts";
import { summaryLines } from "../../services/cli/views/summary.ts";
import { ARCHIVE, RUN, releasedProject } from "../release/released-run.ts";
import { collect, newServedProject, SCRIPTED } from "../support/project.ts";
import { inChromium, sees, tab, taskPath, withViewer } from "./browser.ts";
import { answerOf, byKeys, fits } from "./hands.ts";

const { test, open } = inChromium();
const CAUSE = `${"The ledger service said no. ".repeat(9)}Its quota is used up.`;
const project = await newServedProject({
  tasks: ["tax/flaky", "tax/refused", "tax/slow"],
  settings: {
    library: false,
    retry: { attempts: 2, delaySeconds: 0 },
    agents: { solver: { ...SCRIPTED, maxUsd: 0.2 } },
  },
});
const failure = (message) => ({ kind: "failed", failure: "error", message });
let hasFlaked = false;
const command = {
  ...commandAgent,
  async run(call) {
    const { task, label, role, settings } = call;
    if (task === "tax/slow")
      return commandAgent.run({ ...call, settings: { ...settings, command: ["sleep", "60"], timeoutSeconds: 0.1 } });
    const flakes = task === "tax/flaky" && label === "base1" && !hasFlaked;
    hasFlaked ||= flakes;
    const result = await commandAgent.run(call);
    if (flakes) return { ...result, ending: failure("the socket hung up") };
    return task === "tax/refused" && role === "proposer" && label === "inv1"
      ? { ...result, ending: failure(CAUSE) }
      : result;
  },
};
const run = (options = {}) =>
  project.using((client) => client.run({ budgetUsd: 50, ...options }), { run: "mixed", agents: { command } });
const textOf = async (page, selector) => (await page.locator(selector).first().innerText()).toLowerCase();

test("a failed task says its cause, what its status means and the next step, as the command line does", async () => {
  const summary = await run();
  const printed = summaryLines(summary, "runs/mixed").join("\n");
  const [, refused, slow] = summary.tasks;
  assert.match(printed, "base1: the solver timed out at agents.solver.timeoutSeconds");
  assert.match(printed, '"partial" means that a step failed');
  assert.match(printed, /tax\/slow +base-failed.*\$0\.\d0 \(assumed\)/);
  await withViewer(project, async (url, client) => {
    assert.equal((await client.verify()).faults, []);
    const page = await open(url, "/runs/mixed");
    await sees(page, ".advice", /2 tasks ended with failures.*pays only for what failed/);
    await sees(page, ".figures", "(assumed)");
    await sees(page, ".cause", "Its quota is used up.");
    await fits(page);
    await page.keyboard.press("/");
    await page.keyboard.type("QUOTA");
    await page.locator(".task-row", { hasText: "slow" }).waitFor({ state: "detached" });
    await byKeys(page, ".task-row", "refused");
    await sees(page, ".advice", "Partial: a step failed");
    assert.match(await textOf(page, ".advice"), refused.nextSteps[0].replaceAll('"', ""));
    await fits(page);
    await byKeys(page, ".advice a", "Open parallel/inv1/edit");
    await sees(page, ".call .advice", CAUSE);
    await fits(page);

    await page.goto(new URL(taskPath("mixed", "tax/slow", "candidates"), url).href);
    await sees(page, "main p", "Its base rollouts failed");
    for (const text of [...slow.errors, ...slow.nextSteps])
      assert.match(await textOf(page, ".advice"), text.toLowerCase());
    await fits(page);

    await page.goto(new URL(taskPath("mixed", "tax/flaky", "flow"), url).href);
    await sees(page, ".node", "after 1 failed attempt");
    await fits(page);
    await byKeys(page, ".node", "after 1 failed attempt");
    await sees(page, ".causes", "Attempt 1 failed: the socket hung up");
    await sees(page, ".choices a", "Attempt 1, failed");
    await tab(page, "Prompt");
    await sees(page, ".call", "is not on record");
    await fits(page);
  });
});

test("a kept pass is stale, a later one tells reused from new, and the earlier is then replaced", async () => {
  project.write("prompts/compose.md", "Compose.\n");
  project.configure({ prompts: "prompts" });
  await run({ keepStale: true });
  await withViewer(project, async (url, client) => {
    const page = await open(url, "/runs/mixed");
    await sees(page, ".task-row", /stale\s*kept, though compose.md changed/);
    await byKeys(page, ".task-row", "flaky");
    await sees(page, ".advice", "Stale: kept, though compose.md changed");
    await run();
    const events = await collect(client.events({ task: "tax/flaky", type: "call" }));
    const count = (type) => events.filter((event) => event.type === type && event.data.generation === 2).length;
    const [made, reused] = [count("call.requested"), count("call.reused")];
    await sees(page, ".title", /ok.*Pass 2/);
    await sees(page, ".title", new RegExp(`${made} new calls?, ${reused} reused · \\$${(made * 0.2).toFixed(2)}`));
    assert.is(await page.locator(".node", { hasText: "reused" }).count(), reused);
    await fits(page);
    await byKeys(page, ".choices a", "Pass 1");
    await sees(page, ".title .status", "replaced");
    await sees(page, ".advice", "Pass 2 has replaced this one");
  });
});

test("a run that was stopped says why in words of its own, and names resume", async () => {
  const summary = await project.using((client) => client.run({ budgetUsd: 0.1, onlyTasks: ["tax/flaky"] }), {
    run: "poor",
  });
  await withViewer(project, async (url) => {
    const { reason, next } = await answerOf(url, "overview", { run: "poor" });
    assert.match(reason, "$0.00 of the $0.10 budget is spent, and the next call may cost $0.20");
    assert.match(next, "harness2 resume");
    assert.ok(summaryLines(summary, "runs/poor").includes(next));
  });
});

test("a run of release 1 shows its failures, its lost attempt and its prompts", async () => {
  const client = await releasedProject().connect();
  await client.import(ARCHIVE);
  const { url, close } = await client.ui({ port: 0 });
  try {
    const first = async (type, wanted = (_) => true) => {
      for await (const event of client.events({ type })) if (wanted(event.data)) return event;
    };
    const [lost, failed] = [await first("call.lost"), await first("task.ended", ({ status }) => status !== "ok")];
    const page = await open(url, `${taskPath(RUN, failed.task, "flow")}?at=${failed.seq}`);
    await sees(page, ".advice", failed.data.errors[0]);
    await sees(page, ".next", "launch again");
    await fits(page);
    const { generation: pass, call, attempt } = lost.data;
    await page.goto(
      new URL(`${taskPath(RUN, lost.task, "call")}?${new URLSearchParams({ pass, call, attempt })}`, url).href,
    );
    await sees(page, ".call .advice", `Attempt ${attempt} was lost: its worker, example-`);
    await byKeys(page, ".choices a", "Prompt");
    await sees(page, ".empty", "No prompt is on record");
    await byKeys(page, ".choices a", `Attempt ${attempt + 1}`);
    await sees(page, ".sent", "Prompt");
    await fits(page);
  } finally {
    await close();
    await client.close();
  }
});

test.run();
