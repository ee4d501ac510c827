import type { Page } from "playwright-core";
import * as assert from "uvu/assert";

const [DESKTOP, PHONE] = [
  { width: 1280, height: 800 },
  { width: 390, height: 844 },
];

/** Nothing runs off the side of a phone or a desktop, and no cause is cut short. */
export async function fits(page: Page): Promise<void> {
  for (const size of [PHONE, DESKTOP]) {
    await page.setViewportSize(size);
    const cropped =
      await page.evaluate(`[document.documentElement, ...document.querySelectorAll(".cause, .advice, .node")]
      .filter((box) => box.scrollWidth > box.clientWidth + 1 && !box.matches(".stage .node, .column .node"))
      .map((box) => box.textContent.slice(0, 80))`);
    assert.equal(cropped, [], `at ${size.width} px`);
  }
}

/** Reaches a link, row or summary with the Tab key, and presses Enter. */
export async function byKeys(page: Page, selector: string, hasText: string | RegExp): Promise<void> {
  const target = page.locator(selector, { hasText }).first();
  const MAX_PRESSES = 150;
  for (let presses = 0; !(await target.evaluate((element) => element.matches(":focus"))); presses++) {
    assert.ok(presses < MAX_PRESSES, `the Tab key never reaches ${hasText}`);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

/** The server's JSON. */
export async function answerOf(url: string, name: string, params: object) {
  const address = new URL(url);
  const query = new URLSearchParams(Object.entries(params).map(([key, value]) => [key, String(value)]));
  const cookie = (await fetch(address, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
  return (await fetch(`${address.origin}/api/${name}?${query}`, { headers: { cookie } })).json();
}
