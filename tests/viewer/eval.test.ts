import * as assert from "uvu/assert";
import { evidence, headline } from "../../services/outputs/eval/wording.ts";
import { scratch } from "../support/scratch.ts";
import { inChromium, PHONE, sees, tab, taskPath, withViewer } from "./browser.ts";
import { comparedProject } from "./compared.ts";
import { fits } from "./hands.ts";

const { test, open } = inChromium();
const { world, evaluate } = await comparedProject();
const { project } = world;
const graded = await evaluate("graded");

test("the verdict is the command line's, and the keys lead from the plot to both sides of a repeat", () =>
  withViewer(project, async (url) => {
    const page = await open(url, "/runs/graded");
    await sees(page, ".verdict h2", headline(graded));
    assert.equal(await page.locator(".verdict p").allTextContents(), evidence(graded));
    assert.is(await page.locator(".task-plot .gap").count(), 9);
    await page.locator(".task-plot").focus();
    await page.keyboard.press("ArrowRight");
    await sees(page, ".picked-task", "2 of 9sums/t3: 0.0 points");
    await page.keyboard.press("Home");
    await sees(page, ".picked-task", "sums/t2: -50.0 points, 50.0% against 100.0%");
    assert.not.match(page.url(), "at=");
    await page.keyboard.press("Enter");
    await tab(page, "Repeat 2, lost");
    await sees(page, ".halves", /wrong in sums\/t2.*right in sums\/t2/s);
    await sees(page, ".candidates", /Candidate.*Score0\.0%.*Baseline.*Score100\.0%/);
    await tab(page, "Trajectories");
    await sees(page, ".trajectories", /Done: wrong\..*Done: right\./);
    await tab(page, "Grades");
    await sees(page, ".criterion", /SECRET-RUBRIC.*Candidate fail.*Baseline pass/s);

    await page.goto(new URL("/runs/graded", url).href);
    await page.locator(".task-plot .gap").last().click({ force: true });
    await sees(page, "h1", "sums/t9");
    await page.keyboard.press("u");
    await sees(page, ".verdict", "Better");
    await page.keyboard.press("0");
    await sees(page, ".verdict", "No verdict yet: graded is running");
    assert.is(await page.locator(".task-plot, .ranked-row").count(), 0);
  }));

test("on a phone, an observer gets the scores and no grading material", async () => {
  const observer = { credentials: project.path(".harness2/access/observer.json"), home: scratch() };
  await withViewer(
    project,
    async (url) => {
      const page = await open(url, "/runs/graded?only=lost", PHONE);
      await sees(page, ".verdict h2", headline(graded));
      await sees(page, ".ranked-row", "sums/t2");
      await fits(page);
      await page.locator(".ranked-row").click();
      await tab(page, "Grades");
      await sees(page, ".criterion", /Criterion 1.*Candidate pass.*Baseline pass/);
      await sees(page, ".notice", "these credentials may not read grading material");
      assert.not.match(await page.content(), "SECRET-RUBRIC");
      await fits(page);
    },
    observer,
  );
});

test("by selector, a repeat shows what it chose in each order", async () => {
  await evaluate("chosen", { by: "selector", onlyTasks: ["sums/t2"] });
  await withViewer(project, async (url) => {
    const page = await open(url, `${taskPath("chosen", "sums/t2", "sides")}?show=selector`);
    await sees(page, ".sides", "Both sides delivered the same");
    await tab(page, "Repeat 2, lost");
    await sees(page, ".orders", /chose the baseline.*A is the candidate.*chose the baseline.*A is the baseline/);
  });
});

test.run();
