import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { newProject } from "../support/project.ts";
import { usual } from "../support/scripted-agent.ts";
import { inChromium, sees, tab, taskPath, withViewer } from "./browser.ts";

const { test, open } = inChromium();
const NAME = `tax/<img src=x onerror=alert(1)> "é" 100% #1`;
const MARKUP = `<script>alert(2)</script><svg onload="alert(3)"></svg>\x1b[2J\u202e`;
const SHOWN = `<script>alert(2)</script><svg onload="alert(3)"></svg>␛[2J\\u202e`;

const project = await newProject({
  tasks: [NAME, "tax/broken"],
  settings: { k: 2 },
  files: { [`tasks/${NAME}/grading/rubric.yaml`]: "criteria:\n  - text: It adds up\n" },
});
project.agent.script = (call) => {
  if (call.role === "judge") return { reply: "<reason>it does</reason><verdict>pass</verdict>" };
  if (call.task === "tax/broken") return { reply: MARKUP, exit: 1 };
  if (call.role === "selector") return { reply: `<why>${MARKUP}</why><choice>A</choice>` };
  if (call.role !== "solver") return usual(call);
  writeFileSync(join(call.workspace, "output/<b>page.html"), MARKUP + call.label);
  return { reply: MARKUP };
};
await project.run({ run: "r" });

test("markup and terminal escapes in names, replies and deliverables stay text", () =>
  withViewer(project, async (url) => {
    const page = await open(url, "/runs/r");
    async function showsAsText(selector, text) {
      await sees(page, selector, text);
      assert.is(await page.locator("body :is(img, script, svg[onload])").count(), 0);
    }
    await page.locator(".task-row", { hasText: "onerror" }).click();
    await showsAsText("h1", NAME);
    await page.locator(".node", { hasText: "base1" }).click();
    await page.getByRole("button", { name: "Text" }).click();
    await showsAsText(".file pre", `${SHOWN}base1`);
    const [download] = await Promise.all([page.waitForEvent("download"), tab(page, "Download")]);
    assert.is(readFileSync(await download.path(), "utf8"), `${MARKUP}base1`);
    await tab(page, "Trajectory");
    await showsAsText(".step", SHOWN);
    await tab(page, "Candidates");
    await showsAsText("blockquote", SHOWN);
    await showsAsText(".pairs summary", "<b>page.html");
    await tab(page, "Events");
    await showsAsText(".event-row", "<script>alert(2)</script>");
  }));

test("prompts, diffs and candidates are those of the run", () =>
  withViewer(project, async (url) => {
    const page = await open(url, taskPath("r", NAME, "call?call=parallel/inv1/edit"));
    await sees(page, ".diff .added", "inv1 noted");
    await tab(page, "Prompt");
    const { prompt } = project.calls.find(({ role, label }) => role === "proposer" && label === "inv1");
    assert.is(await page.locator(".sent pre").textContent(), prompt);
    await tab(page, "Candidates");
    await sees(page, ".candidate.chosen", "shown as A");
    await sees(page, ".candidate:not(.chosen)", "shown as B");
    await tab(page, "Harness");
    for (const label of ["agg1", "agg2"]) await sees(page, ".candidate .added", `${label} noted`);
    await tab(page, "Timeline");
    await sees(page, ".span", "parallel/reflect");
    assert.is(await page.locator(".bar").count(), project.calls.filter(({ task }) => task === NAME).length);
  }));

test("a failed task, a missing run and an ungraded report say so, and a report follows the slider", () =>
  withViewer(project, async (url, client) => {
    const page = await open(url, "/runs/r?only=failed");
    await page.locator(".task-row", { hasText: "base failed" }).click();
    await page.locator(".node.failed").first().click();
    await sees(page, ".call .notice", "exited with code 1");
    await page.goto(new URL("/runs/other", url).href);
    await sees(page, ".notice", 'There is no run "other"');
    await page.goto(new URL("/runs/r/report", url).href);
    await sees(page, ".empty", "Nothing is graded yet");
    await client.judge();

    const events = await project.events();
    const chosen = events.findIndex(({ type, task }) => type === "selection.made" && task === NAME) + 1;
    const row = (arm) => page.locator(".report table").first().locator("tr", { hasText: arm });
    const isScored = (arm) => row(arm).filter({ hasText: "100" });
    await isScored("parallel").waitFor();
    await page.getByRole("slider").fill(String(chosen - 1));
    await isScored("parallel").waitFor({ state: "detached" });
    await isScored("base").waitFor();
    await sees(page, ".notice", "Grades are the latest");
    await page.keyboard.press("ArrowRight");
    await isScored("parallel").waitFor();
    assert.is(new URL(page.url()).searchParams.get("at"), String(events[chosen - 1].seq));
  }));

test("no view is wider than a phone, and the theme can be switched", () =>
  withViewer(project, async (url) => {
    const page = await open(url, "/", { viewport: { width: 380, height: 700 }, colorScheme: "dark" });
    const ofRun = ["tasks", "machine", "events", "library", "report"].map((view) => `/runs/r/${view}`);
    const views = ["flow", "timeline", "machines", "candidates", "request", "call?call=base1"];
    for (const path of [...ofRun, ...views.map((view) => taskPath("r", NAME, view))]) {
      await page.goto(new URL(path, url).href);
      await page.locator("main:has(.tabs):not(:has(.loading))").waitFor();
      assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path);
    }
    const paper = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const dark = await paper();
    await page.keyboard.press("t");
    await page.reload();
    assert.is.not(await paper(), dark);
  }));

test("a later pass shows what it reused, and the earlier pass stays in reach", async () => {
  project.write(
    `tasks/${NAME}/input/note.eml`,
    "Subject: Sums\r\nContent-Transfer-Encoding: base64\r\n\r\nYWRkIHRoZW0gdXA=\r\n",
  );
  await project.run({ run: "r" });
  await project.run({ run: "r", mode: "parallel,sequential" });
  await withViewer(project, async (url) => {
    const page = await open(url, taskPath("r", NAME, "flow"));
    await page.locator(".node", { hasText: /base1.*reused/ }).click();
    await sees(page, ".facts", "Reused from pass 2");
    await tab(page, "Request");
    await sees(page, ".file pre", "add them up");
    await tab(page, "Flow");
    await sees(page, "h2", "Sequential");
    await tab(page, "Pass 1");
    await page.locator("h2", { hasText: "Sequential" }).waitFor({ state: "detached" });
  });
});

test.run();
