// One real task's events, copied for 2,000 tasks straight into the log.
import * as assert from "uvu/assert";
import { openStore } from "../../services/store/connection.ts";
import { newServedProject } from "../support/project.ts";
import { inChromium, sees, tab, withViewer } from "./browser.ts";
import { enlarge } from "./enlarged.ts";

const [TASKS, STEPS, STEP_BYTES] = [2_000, 5_000, 10_000];
const { test, open } = inChromium();
const project = await newServedProject();
await project.run({ run: "large" });

const line = (index) =>
  `${JSON.stringify({ type: "text", text: `step ${index + 1} ${"x".repeat(STEP_BYTES)} end` })}\n`;
await project.using(async (client) => {
  await client.export("small.tar");
  const store = await openStore(client.location, () => {});
  const trajectory = Buffer.from(Array.from({ length: STEPS }, (_, index) => line(index)).join(""));
  const { tasks, finish } = await enlarge(store, "large", TASKS, { trajectory });
  await finish(tasks).finally(store.close);
});

test("2,000 tasks and a 50 MB trajectory reach the page in small parts", () =>
  withViewer(project, async (url) => {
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

test("runs, tasks and lessons are paged by keyboard, on a desktop and on a phone", () =>
  withViewer(project, async (url) => {
    for (let copy = 1; copy <= 20; copy++)
      await project.using((client) => client.import("small.tar"), { run: `copy-${copy}` });
    const lists = [
      ["/", ".run-row", "21–21 of 21", "large"],
      ["/runs/large", ".task-row", "51–100 of 2,000", "t51"],
      ["/runs/large/library", ".ruled", "21–40 of 2,000", "t21"],
    ];
    for (const width of [1280, 390]) {
      const page = await open(url, "/none", { viewport: { width, height: 800 } });
      for (const [path, row, second, first] of lists) {
        await page.goto(new URL(path, url).href);
        await page.locator(".pager").getByRole("button", { name: "Next" }).focus();
        await page.keyboard.press("Enter");
        await sees(page, ".pager", second);
        assert.match(await page.locator(row).first().textContent(), first);
        assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path);
        // Also on the last page, where the button that was pressed has nothing more to do.
        await page.keyboard.press("Shift+Tab");
        await page.keyboard.press("Enter");
        await sees(page, ".pager", /^1–/);
      }
      await page.keyboard.press("/");
      await page.keyboard.type("T1999");
      await page.locator(".pager").waitFor({ state: "detached" });
      await sees(page, ".ruled", "t1999");
      await page.close();
    }
  }));

test.run();
