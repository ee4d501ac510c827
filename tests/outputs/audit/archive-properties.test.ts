import { createHash } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { encode } from "../../../events/codec.ts";
import { FORMAT_VERSION } from "../../../events/message.ts";
import { MAX_ARCHIVE_BYTES, MAX_MESSAGE_BYTES } from "../../../services/outputs/audit/archive-format.ts";
import { withArchive } from "../../../services/outputs/audit/read-archive.ts";
import { collect, refusalOf } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { tarEntry as entry, tarOf } from "../../support/tar.ts";

const SEEDED = { seed: 9, numRuns: 40 };
const file = join(scratch(), "run.tar");
const unpacked = scratch();
process.env.TMPDIR = unpacked;

const nothing = createHash("sha256").digest("hex");
const MANIFEST = { format: FORMAT_VERSION, run: "r", head: nothing, grades: nothing, lost: [] };

function open({ manifest = MANIFEST, log = "", extra = [] }) {
  const entries = [
    entry("manifest.json", JSON.stringify(manifest)),
    entry("log.msgpack", log),
    entry("grades.msgpack"),
  ];
  writeFileSync(file, tarOf([...entries, ...extra]));
  return withArchive(file, undefined, async (archive) => ({ ...archive, messages: await collect(archive.log()) }));
}

test.after.each(() => assert.equal(readdirSync(unpacked), []));

test("an entry of any other name or kind is refused, and leaves nothing behind", async () => {
  const part = fc.constantFrom("blobs", "grading", "..", "Blobs", "manifest", "é", " ", nothing.slice(1), "a\\b");
  const named = fc.array(part, { minLength: 1, maxLength: 2 }).map((parts) => entry(parts.join("/")));
  const linked = fc
    .constantFrom("SymbolicLink", "Link")
    .map((type) => entry(`blobs/${nothing}`, "", { type, linkpath: "manifest.json" }));
  const property = fc.asyncProperty(fc.oneof(named, named, linked), async (stray) => {
    assert.match(await refusalOf(open({ extra: [stray] })), /has no place in one/);
  });
  await fc.assert(property, SEEDED);
  assert.is((await open({ extra: [entry(`blobs/${nothing}`)] })).run, "r");
});

test("a manifest with any wrong field is refused", async () => {
  const wrong = fc.constantFrom(undefined, null, 0, 3, true, {}, ["x"], [nothing.toUpperCase()]);
  const property = fc.asyncProperty(fc.constantFrom(...Object.keys(MANIFEST)), wrong, async (field, value) => {
    const words = field === "format" ? /another format/ : /manifest\.json cannot be read/;
    assert.match(await refusalOf(open({ manifest: { ...MANIFEST, [field]: value } })), words);
  });
  await fc.assert(property, SEEDED);
});

test("a log's frames come back as they were, and bytes that are no messages never verify", async () => {
  const frames = fc.array(fc.uint8Array({ maxLength: 300, size: "max" }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(frames, async (stored) => {
    const { messages, verification } = await open({ log: Buffer.concat(stored.map(encode)) });
    assert.equal(
      messages.map(({ data }) => [...data]),
      stored.map((data) => [...data]),
    );
    assert.not.ok(verification.ok);
  });
  await fc.assert(property, SEEDED);
});

test("a log that holds anything but frames is refused", async () => {
  const other = fc.jsonValue({ maxDepth: 1 }).map(encode);
  const property = fc.asyncProperty(other, async (tail) => {
    const log = Buffer.concat([encode(new Uint8Array(3)), tail]);
    assert.match(await refusalOf(open({ log })), /a log cannot be read/);
  });
  await fc.assert(property, SEEDED);
});

test("a size past the limit is refused from its header alone", async () => {
  const extra = [entry(`blobs/${nothing}`, "", { size: MAX_ARCHIVE_BYTES })];
  assert.match(await refusalOf(open({ extra })), /more than 256 GiB/);
  const log = Buffer.from([0xc6, 0, 0, 0, 0]);
  log.writeUInt32BE(MAX_MESSAGE_BYTES + 1, 1);
  assert.match(await refusalOf(open({ log })), /a log cannot be read/);
});

test.run();
