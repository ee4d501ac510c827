import { type Browser, chromium, type Page } from "playwright-core";
import * as assert from "uvu/assert";
import { findProgram, needs } from "../support/programs.ts";

const LIMIT_MS = 60_000;

/** A suite with one Chromium. A script error, a broken content policy or an outside request fails the test. */
export function inChromium(...programs: string[]) {
  const test = needs("chromium", ...programs);
  let browser: Browser;
  let faults: string[] = [];
  test.before(async () => {
    browser = await chromium.launch({ executablePath: findProgram("chromium") });
  });
  test.after.each(async () => {
    for (const context of browser.contexts()) await context.close();
    const seen = faults;
    faults = [];
    assert.equal(seen, []);
  });
  test.after(() => browser.close());

  /** Opens the address that `ui` printed, or with its token another path. */
  async function open(url: string, path = undefined, options = {}): Promise<Page> {
    const page: Page = await browser.newPage(options);
    page.setDefaultTimeout(LIMIT_MS);
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("dialog", (dialog) => faults.push(`a script opened a dialog: ${dialog.message()}`));
    page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
    page.on(
      "request",
      (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
    );
    const address = new URL(path ?? url, url);
    address.searchParams.set("token", new URL(url).searchParams.get("token"));
    await page.goto(address.href);
    return page;
  }
  return { test, open };
}

/** Waits until such an element holds the text. */
export const sees = (page: Page, selector: string, hasText: string | RegExp) =>
  page.locator(selector, { hasText }).first().waitFor();

export const tab = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();

export const taskPath = (run: string, task: string, view: string) =>
  `/runs/${run}/tasks/${encodeURIComponent(task)}/${view}`;

export function withViewer(project, use, options = {}) {
  return project.using(async (client) => {
    const viewer = await client.ui({ port: 0 });
    return use(viewer.url, client).finally(viewer.close);
  }, options);
}

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };
