import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { eventFiles } from "./generated/event-files.ts";
import { outdated } from "./generated/generated.ts";
import { referenceFiles } from "./generated/reference-files.ts";
import { PAGES, textOf } from "./pages.ts";

const MAX_MANUAL_WORDS = 30_000;
/** Details that few meet. */
const UNSTATED_LIMITS = ["MAX_MATCHER_CHARS", "MAX_ATTACHMENT_DEPTH", "MAX_STYLE_DEPTH"];

test("the references of commands, settings and limits are those of today's code", () => {
  assert.equal(outdated(referenceFiles()), [], "run npm run docs");
});

test("the page of limits has every limit of the files that hold limits", () => {
  const page = textOf("docs/limits.md");
  const names = readdirSync("services", { recursive: true, encoding: "utf8" })
    .filter((file) => /\/(limits|archive-format|folder-watch)\.ts$/.test(file))
    .flatMap((file) => textOf(join("services", file)).match(/(?<=const )MAX_\w+/g) ?? []);
  assert.ok(names.length > 50);
  assert.equal(
    names.filter((name) => !page.includes(`\`${name}\``) && !UNSTATED_LIMITS.includes(name)),
    [],
  );
});

test("the manual, without its generated references, is short enough to read", () => {
  const generated = { ...referenceFiles(), ...eventFiles() };
  // As `wc -w` counts them.
  const words = PAGES.flatMap((page) => (page in generated ? [] : (textOf(page).match(/\S+/g) ?? []))).length;
  assert.ok(words <= MAX_MANUAL_WORDS, `it has ${words} words; cut or merge before you add`);
});

test.run();
