import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { getManifest } from "../../../services/base/blobs/folder.ts";
import {
  collectOutput,
  MAX_LEFT_OUT_LINES,
  MAX_OUTPUT_BYTES,
  MAX_OUTPUT_DEPTH,
  MAX_OUTPUT_FILES,
} from "../../../services/roles/solver/deliverables.ts";
import { scratch } from "../../support/scratch.ts";
import { blobs } from "./briefs.ts";

function output(files) {
  const directory = scratch();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

async function collect(directory) {
  const { output: stored, delivered, leftOut } = await collectOutput(blobs, directory);
  return { paths: (await getManifest(blobs, stored)).map(({ path }) => path), delivered, leftOut };
}

test("regular files are stored and junk is passed over", async () => {
  const files = { "Résumé 1.md": "x", "a/b.csv": "1", ".git/HEAD": "x", "a/node_modules/m.js": "x", ".DS_Store": "x" };
  assert.equal(await collect(output(files)), { paths: ["Résumé 1.md", "a/b.csv"], delivered: true, leftOut: [] });
});

test("blank, hidden and lock files are kept, but are no result", async () => {
  const files = { "a.md": "", "b.md": "\ufeff \r\n", ".keep": "x", "~$a.docx": "x", "uv.lock": "x" };
  const { paths, delivered } = await collect(output({ ...files, "package-lock.json": "{}" }));
  assert.equal([paths.length, delivered], [6, false]);
  assert.ok((await collect(output({ ...files, "late.txt": `${" ".repeat(200_000)}7` }))).delivered);
});

test("a missing folder is empty", async () => {
  assert.equal(await collect(join(scratch(), "output")), { paths: [], delivered: false, leftOut: [] });
});

test("no link is followed, not even output/ itself", async () => {
  const [elsewhere, directory] = [output({ "other.txt": "x" }), scratch()];
  symlinkSync(join(elsewhere, "other.txt"), join(directory, "file"));
  symlinkSync(elsewhere, join(directory, "folder"));
  const leftOut = ["output/file: a link", "output/folder: a link"];
  assert.equal(await collect(directory), { paths: [], delivered: false, leftOut });
  const linked = await collect(join(directory, "folder"));
  assert.equal([linked.paths, linked.leftOut.length], [[], 1]);
});

test("what is too deep or too large is left out with its reason, and the rest is kept", async () => {
  const deepest = "d/".repeat(MAX_OUTPUT_DEPTH);
  const directory = output({ [`${deepest}in.txt`]: "x", [`${deepest}d/out.txt`]: "x", "big.bin": "", "z.md": "x" });
  truncateSync(join(directory, "big.bin"), MAX_OUTPUT_BYTES + 1);
  const { paths, leftOut } = await collect(directory);
  assert.equal(paths, [`${deepest}in.txt`, "z.md"]);
  assert.match(leftOut.join("\n"), /^output\/big\.bin: past the limit.*\n.*folders deep$/);
});

test("past the count, the report at the top survives and the list of losses is short", async () => {
  const flood = Object.fromEntries(Array.from({ length: MAX_OUTPUT_FILES + 29 }, (_, index) => [`a/${index}`, ""]));
  const { paths, leftOut } = await collect(output({ ...flood, "report.md": "x" }));
  assert.equal([paths.length, paths.at(-1)], [MAX_OUTPUT_FILES, "report.md"]);
  assert.equal(leftOut.slice(MAX_LEFT_OUT_LINES), ["and 10 more"]);
});

test.run();
