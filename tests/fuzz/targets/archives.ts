// The released archives, changed and then given right hashes again, so that a change reaches the audit and the store.
import { deepEqual, equal } from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { decode, decodeMulti } from "@msgpack/msgpack";
import { list } from "tar";
import { encode } from "../../../events/codec.ts";
import { digestOfBytes } from "../../../events/digest.ts";
import { connect } from "../../../services/client/index.ts";
import { LOGS, MANIFEST } from "../../../services/outputs/audit/archive-format.ts";
import { openStore } from "../../../services/store/connection.ts";
import { ARCHIVES } from "../../release/released-run.ts";
import { collect } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { tarEntry, tarOf } from "../../support/tar.ts";
import { mutateBytes, mutateValue } from "../mutate.ts";
import { unlessRefused } from "../refusals.ts";
import type { Dice, Target } from "../target.ts";

type Entries = Record<string, Buffer>;

function entriesOf(file: string): Entries {
  const entries: Entries = {};
  const add = (path: string, chunks: Buffer[]) => Object.assign(entries, { [path]: Buffer.concat(chunks) });
  list({
    file,
    sync: true,
    onReadEntry(entry) {
      const chunks = [];
      entry.on("data", (chunk) => chunks.push(chunk)).on("end", () => add(entry.path, chunks));
    },
  });
  return entries;
}

const framesIn = (log: Buffer) => [...decodeMulti(log)] as Uint8Array[];
const packed = (entries: Entries) => tarOf(Object.entries(entries).map(([path, bytes]) => tarEntry(path, bytes)));

function withManifest(entries: Entries, change: (manifest: object) => unknown): Entries {
  return { ...entries, [MANIFEST]: Buffer.from(JSON.stringify(change(JSON.parse(String(entries[MANIFEST]))))) };
}

/** The log ends soon after the changed message, since a later seal would give the change away. */
function withOtherMessage(dice: Dice, entries: Entries): Entries {
  const log = dice.pick([LOGS.log, LOGS.log, LOGS.log, LOGS.grades]);
  const messages = framesIn(entries[log]).map((frame) => decode(frame) as Record<string, unknown>);
  const at = dice.below(messages.length);
  messages[at] = mutateValue(dice, messages[at], messages);
  const heads = new Map();
  const frames = messages.slice(0, at + dice.pick([1, 1, 5, 20])).map((message) => {
    const chain = log === LOGS.log ? message.task : null;
    const frame = encode({ ...message, previous: heads.get(chain) ?? null });
    heads.set(chain, digestOfBytes(frame));
    return frame;
  });
  const changed = { ...entries, [LOGS.grades]: Buffer.alloc(0), [log]: Buffer.concat(frames.map(encode)) };
  const head = framesIn(changed[LOGS.log]).reduce(
    (sum, frame) => digestOfBytes(sum + digestOfBytes(frame)),
    digestOfBytes(""),
  );
  return withManifest(changed, (manifest) => ({ ...manifest, head, grades: digestOfBytes(changed[LOGS.grades]) }));
}

const samples = ARCHIVES.map((file) => ({ zipped: readFileSync(file), entries: entriesOf(file) }));
const cwd = scratch("archives");
const { PATH, HARNESS2_NATS_SERVER } = process.env;
const store = await openStore({ home: `${cwd}/.harness2`, serverBinary: HARNESS2_NATS_SERVER }, () => {});
const client = await connect({ cwd, run: "copy", environment: { PATH, HARNESS2_NATS_SERVER } });
process.env.TMPDIR = scratch("unpacked");
const traces = async () => [
  readdirSync(cwd),
  readdirSync(process.env.TMPDIR),
  await collect(store.manager.streams.names()),
];

export const target: Target = {
  make(dice) {
    const { zipped, entries } = dice.pick(samples);
    const path = dice.pick([dice.pick(Object.keys(entries)), LOGS.log, LOGS.grades]);
    const bytes = dice.pick([
      () => mutateBytes(dice, dice.pick([zipped, gunzipSync(zipped)])),
      () => packed({ ...entries, [path]: mutateBytes(dice, entries[path]) }),
      () => packed(withManifest(entries, (manifest) => mutateValue(dice, manifest))),
      ...Array(7).fill(() => packed(withOtherMessage(dice, entries))),
    ])();
    return { name: "run.tar", bytes };
  },
  async check({ name, bytes }) {
    writeFileSync(`${cwd}/${name}`, bytes);
    const before = await traces();
    const imported = await unlessRefused(name, () => client.import(name));
    if (!imported) {
      deepEqual(await traces(), before, "a refused archive left something behind");
      return "refused";
    }
    equal((await client.verify()).head, imported.head);
    await unlessRefused("", () => client.status());
    await unlessRefused("", () => client.replay({ out: "replayed" }));
    const { head } = await client.export("again.tar");
    const again = await client.verify({ file: "again.tar", head: imported.head });
    deepEqual([again.head, again.faults], [head, imported.faults], "exported again");
    await client.delete("copy", { force: true });
    for (const made of ["again.tar", "replayed"]) rmSync(`${cwd}/${made}`, { recursive: true, force: true });
    return "imported";
  },
  async close() {
    await Promise.all([client.close(), store.close()]);
  },
};
