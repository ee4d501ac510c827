import * as assert from "uvu/assert";
import { learnHeadline } from "../../services/outputs/learn/wording.ts";
import { GOOD, ids, isDistil, learnProject } from "../client/learn/learnings.ts";
import { inChromium, PHONE, sees, tab, withViewer } from "./browser.ts";
import { fits } from "./hands.ts";

const { test, open } = inChromium();
const world = await learnProject(ids("train", 2), ids("test", 5), { graded: true });

test("a learning's steps are shown as they happen, and its race and test are comparisons", () =>
  withViewer(world.project, async (url) => {
    const page = await open(url, "/");
    let release: (value: undefined) => void;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    world.script = (call) => (isDistil(call) ? held : undefined);
    const learning = world.learn({ run: "l", candidates: 2 });
    try {
      await page.locator(".run-row").click();
      await sees(page, "[aria-current=step]", /^Distil.*distil1is distilling.*distil2is distilling/);
      await sees(page, ".learn-step.ok", /^Practise.*2 of 2 tasks ended/);
      await sees(page, ".title .status", "running");
    } finally {
      release(undefined);
      await learning;
    }
    await sees(page, ".verdict.ok h2", learnHeadline(await learning));
    await sees(page, ".learn-step", /^Heat.*distil10\.0 points.*distil2\+100\.0 points: 1 won.*It goes on/);
    await page.locator(".step-row", { hasText: /^distil1\s*0\.0/ }).press("Enter");
    await sees(page, ".verdict", "The heat: distil1 against the current harness");
    // A later launch has taken this task since.
    await page.locator(".ranked-row").click();
    await sees(page, ".sides", /Repeat 1, tied.*Candidatedistil1/);
    assert.not.match(await page.locator(".title").textContent(), "replaced");
    await page.keyboard.press("u");
    await tab(page, "Test");
    await sees(page, ".verdict", "on 5 tasks: 5 won");
  }));

test("the heat's later candidates are seen to be rolled out with the first", () =>
  withViewer(world.project, async (url) => {
    const page = await open(url, "/runs/l");
    await page.locator(".step-row", { hasText: /^distil1\s*0\.0/ }).click();
    await page.locator(".ranked-row").click();
    await sees(page, "main", "The calls named upcoming1 roll out this heat’s later candidates");
    await page.getByRole("link", { name: "Its call" }).first().click();
    await sees(page, ".call h2 .links", /^baseline\/repeat1upcoming1\/repeat1Its machine$/);
    await page.keyboard.press("0");
    await page.waitForURL(/at=/);
    await page.locator(".frame nav a").nth(1).click();
    await sees(page, ".learn-step", /^Heat.*distil2is rolled out with distil1/);
  }));

test("on a phone and by keyboard, an edit leads to the practice behind it", () =>
  withViewer(world.project, async (url) => {
    const page = await open(url, "/runs/l", PHONE);
    await sees(page, ".learn-step", "It became current");
    await fits(page);
    await page.keyboard.press("]");
    await page.keyboard.press("]");
    await sees(page, ".edited", new RegExp(`\\+${GOOD}.*distil2 in round 1, from 2 tasks`));
    await fits(page);
    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await sees(page, "h1", "sums/train1");
    await sees(page, ".node", "base1");
    for (const [link, said] of [
      ["Trajectory before", "Done: wrong."],
      ["Trajectory after", "Done: right."],
    ]) {
      await page.goBack();
      await page.getByRole("link", { name: link }).first().click();
      await sees(page, ".step", said);
    }
  }));

test("its own statechart is stepped through", () =>
  withViewer(world.project, async (url) => {
    const page = await open(url, "/runs/l/tasks/learning/machines?pass=2");
    await sees(page, "[data-machine=learn] .in-state", "ended");
    await page.keyboard.press("0");
    await sees(page, ".slider", /1 of .*pass 2/);
    await sees(page, "[data-machine=learn] .by-event", "pass.opened");
    await page.locator("[data-machine=learn] .state.active .leaf-box").waitFor();
  }));

test.run();
