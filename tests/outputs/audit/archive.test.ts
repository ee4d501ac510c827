import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { create, extract } from "tar";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { refineVocabulary } from "../../../events/refine/vocabulary.ts";
import { withArchive } from "../../../services/outputs/audit/read-archive.ts";
import { damageBlob } from "../../support/damage.ts";
import { collect, newProject, refusalOf } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { filesIn } from "../../support/scripted-agent.ts";
import { eventfulRun } from "./eventful-run.ts";

const { project, run, live } = await eventfulRun();
const archive = project.path("run.tar");
const exported = await project.using((client) => client.export(archive));
const elsewhere = () => newProject({ tasks: [], agent: project.agent });

async function repacked(change, options = {}) {
  const folder = join(scratch(), "inside");
  cpSync(scratch(), folder, { recursive: true });
  await extract({ file: archive, cwd: folder });
  const extra = change(folder) ?? [];
  await create({ file: `${folder}.tar`, cwd: folder, ...options }, [".", ...extra]);
  return `${folder}.tar`;
}

test("replay writes the live folder byte for byte, here and after a move, and calls no agent", async () => {
  const calls = project.agent.calls.length;
  rmSync(project.path("runs"), { recursive: true });
  assert.is((await project.cli(["replay"])).exitCode, 0);
  assert.equal(project.results({ run }), live);
  assert.ok(Object.keys(live).includes("tasks/tax/b/parallel/output/answer.txt"));

  const other = await elsewhere();
  assert.is(JSON.parse((await other.cli(["import", archive, "--json"])).stdout).head, exported.head);
  const read = (client) => Promise.all([collect(client.events()), client.report(), client.explain("b")]);
  await other.using(async (client) => {
    assert.equal(filesIn((await client.replay({ out: "out" })).results), live);
    assert.equal(await read(client), await project.using(read));
    await client.export("again.tar");
    assert.ok(readFileSync(archive).equals(readFileSync(other.path("again.tar"))));
    assert.equal([(await client.resume()).status, (await client.verify({ head: exported.head })).ok], ["done", true]);
  });
  assert.is(project.agent.calls.length, calls);
});

test("replay --until stops at that very event, and no replay writes over a project", async () => {
  const { seq } = (await project.events({ task: "tax/a", type: "selection.made" }))[0];
  await project.using(async (client) => {
    const delivers = async (until) =>
      "tasks/tax/a/parallel/output/answer.txt" in filesIn((await client.replay({ until })).results);
    assert.equal([await delivers(seq - 1), await delivers(seq)], [false, true]);
    assert.match(await refusalOf(client.replay({ out: "." })), /holds tasks\/tax\/a\/.*no result of run/);
    assert.match(await refusalOf(client.replay({ until: 7 })), "first event has the seq 100");
    assert.match(await refusalOf(client.export("run.tar")), "exists already");
  });
  assert.ok(existsSync(project.path("tasks/tax/a/task.md")));
});

test("replay --out takes this run's results of any moment, and loses no other file", async () => {
  const [, report] = await project.events({ task: "tax/b", type: "call.reported" });
  const [firstEnd] = await project.events({ type: "launch.ended" });
  await project.using(async (client) => {
    const out = project.path("out");
    for (const until of [report.seq, firstEnd.seq, undefined]) await client.replay({ out, until });
    assert.equal(filesIn(out), live);

    async function keeps(folder, cause) {
      const before = filesIn(folder);
      assert.match(await refusalOf(client.replay({ out: folder })), cause);
      assert.equal(filesIn(folder), before);
    }
    await keeps(project.path("harness"), "holds system.md");
    for (const path of ["tasks/tax/a/parallel/output/answer.txt", "tasks/tax/a/notes.md", "library/mine.md"]) {
      writeFileSync(join(out, path), "APPLES and pears");
      await keeps(out, `holds ${path}`);
      rmSync(join(out, path));
    }
    assert.match(await refusalOf(client.replay({ out: "run.tar" })), "is not a folder");
  });
});

test("a run exported while live is sealed, goes on elsewhere, and an older copy is brought up to date", async () => {
  const source = await newProject({ agent: project.agent, files: {} });
  project.agent.script = async ({ role }) => {
    if (role === "composer") await source.using((client) => client.export("early.tgz"));
  };
  const whole = source.results(await source.run());
  project.agent.script = () => undefined;
  await source.using((client) => client.export("late.tgz"));
  const intoAnothers = source.using((client) => client.replay({ out: project.path("runs", run) }));
  assert.match(await refusalOf(intoAnothers), "which is no result of run");
  assert.equal(project.results({ run }), live);
  const other = await elsewhere();
  await other.using(async (client) => {
    assert.is((await client.import(source.path("early.tgz"))).unsealed, 0);
    const before = project.agent.calls.length;
    await client.resume();
    assert.equal(
      project.agent.calls.slice(before).map(({ role }) => role),
      ["composer", "solver", "reflector"],
    );
    assert.match(await refusalOf(client.import(source.path("late.tgz"))), "another name with --run");
  });
  await other.using(
    async (client) => {
      for (const file of ["early.tgz", "late.tgz", "late.tgz"]) await client.import(source.path(file));
      assert.equal(filesIn((await client.replay()).results), whole);
    },
    { run: "copy" },
  );
});

test("an archive that is damaged or reaches outside itself imports nothing", async () => {
  const blob = (folder) => join(folder, "blobs", readdirSync(join(folder, "blobs"))[0]);
  const cut = await repacked(() => {});
  truncateSync(cut, 20_000);
  const outside = (folder) => {
    writeFileSync(join(folder, "../escaped"), "");
    return ["../escaped"];
  };
  const other = await elsewhere();
  for (const [file, cause] of [
    [await repacked((folder) => appendFileSync(blob(folder), "x")), "missing or changed"],
    [await repacked((folder) => rmSync(blob(folder))), "missing or changed"],
    [await repacked((folder) => truncateSync(join(folder, "log.msgpack"), 9_000)), "is damaged"],
    [await repacked((folder) => truncateSync(join(folder, "grades.msgpack"))), "grades"],
    [await repacked((folder) => writeFileSync(join(folder, "manifest.json"), '{"format":3}')), "upgrade harness2"],
    [await repacked((folder) => symlinkSync("/", join(folder, "blobs", "f".repeat(64)))), "has no place in one"],
    [await repacked(outside, { preservePaths: true }), '"../escaped"'],
    [cut, "is damaged"],
    [project.path("harness2.yaml"), "no archive of a run"],
    [project.path("tasks"), "is not a file"],
  ]) {
    assert.match(await refusalOf(other.using((client) => client.import(file))), cause);
  }
  assert.not(existsSync(other.path(".harness2")));
  const digest = "0".repeat(64);
  assert.not(refineVocabulary.tasks.safeParse([{ id: "../x", domain: "d", request: digest, input: digest }]).success);
  assert.ok((await other.using(async (client) => client.verify({ file: await repacked(() => {}) }))).ok);
});

test("any one changed byte is refused, or changes nothing", async () => {
  const bytes = readFileSync(archive);
  const file = join(scratch(), "flipped.tar");
  const flipped = fc.asyncProperty(fc.noBias(fc.nat(bytes.length - 1)), async (at) => {
    writeFileSync(
      file,
      bytes.map((byte, index) => (index === at ? byte ^ 0x10 : byte)),
    );
    const read = await withArchive(file, undefined, async ({ verification }) => verification).catch((error) => error);
    if (read instanceof Error) assert.is(read.name, "UserError", read.stack);
    else if (read.ok) assert.equal({ ...read, run }, exported);
  });
  await fc.assert(flipped, { seed: 7, numRuns: 15 });
});

test("a run that had lost a blob can still be moved, and says so", async () => {
  const { data } = (await project.events({ type: "call.reported" }))[0];
  await damageBlob(project, run, data.transcript.prompt);
  await project.using((client) => client.export("lost.tar"));
  const imported = await (await elsewhere()).using((client) => client.import(project.path("lost.tar")));
  assert.equal(
    imported.faults.map(({ blob }) => blob),
    [data.transcript.prompt],
  );
});

test.run();
