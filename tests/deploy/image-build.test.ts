import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratch } from "../support/scratch.ts";

const BUNDLE = "dist/services/store/embedded/supervisor.cjs";

test("the files that an image's build is given are enough for the same build as a clone's", async () => {
  const context = scratch("image");
  for (const [, path] of readFileSync(".dockerignore", "utf8").matchAll(/^!(.+)$/gm)) {
    const copied = path.includes("*") ? dirname(path) : path;
    cpSync(copied, join(context, copied), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), join(context, "node_modules"));
  const { stderr } = await execa(process.execPath, ["deploy/build.mjs"], { cwd: context });
  assert.is(stderr, "");
  assert.ok(readFileSync(join(context, BUNDLE)).equals(readFileSync(BUNDLE)));
});

test.run();
