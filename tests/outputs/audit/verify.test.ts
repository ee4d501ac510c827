import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { create, extract } from "tar";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { encode } from "../../../events/codec.ts";
import { digestOfBytes } from "../../../events/digest.ts";
import { readMessage, writeMessage } from "../../../services/decisions/methods.ts";
import { Audit } from "../../../services/outputs/audit/audit.ts";
import { materialInStore } from "../../../services/outputs/audit/material.ts";
import { streams } from "../../../services/store/names.ts";
import { damageBlob, withStore } from "../../support/damage.ts";
import { collect } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { eventfulRun } from "./eventful-run.ts";

const { project, run } = await eventfulRun();
const intact = await project.using((client) => client.verify());
const has = (task, type) => (message) => message.task === task && message.events.some((event) => event.type === type);
const eventOf = (messages, task, type) => messages.find(has(task, type)).events.find((event) => event.type === type);

/** The stored run's messages, after an edit that changes them in place or returns others. */
async function editedLog(material, edit) {
  const messages = (await collect(material.log())).map(({ data }) => readMessage(data));
  return (edit(messages) ?? messages).map((message, index) => ({ seq: index + 1, data: writeMessage(message) }));
}

/** The faults of the stored run as they would be with its log edited. */
function faultsWith(edit, { head = undefined, grades = (all) => all } = {}) {
  return withStore(project, async (store) => {
    const material = await materialInStore(store, run);
    const log = await editedLog(material, edit);
    const graded = grades(await collect(material.grades()));
    const { faults } = await new Audit({ ...material, log: () => log, grades: () => graded }).verify(head);
    return faults.map(({ task, kind, problem }) => `${task} ${kind}: ${problem}`).join("\n");
  });
}

/** What a forger would do after an edit. */
function rechained(messages) {
  const heads = new Map();
  for (const message of messages) {
    message.previous = heads.get(message.task) ?? null;
    heads.set(message.task, digestOfBytes(writeMessage(message)));
  }
  return messages;
}

test("a run with a failure, a resume and grades is intact", async () => {
  assert.equal([intact.faults, intact.tasks, intact.verdicts, intact.unsealed], [[], 2, 8, 0]);
  assert.is(intact.events, (await project.events()).length);
  assert.is(await faultsWith(() => undefined, { head: intact.head }), "");
});

test("a changed, removed or reordered event in an archive is named by the command, with exit 1", async () => {
  const [file, folder] = [project.path("run.tar"), scratch()];
  await project.using((client) => client.export(file));
  await extract({ file, cwd: folder });
  async function printedWith(edit) {
    const log = await withStore(project, async (store) => editedLog(await materialInStore(store, run), edit));
    writeFileSync(join(folder, "log.msgpack"), Buffer.concat(log.map(({ data }) => encode(data))));
    await create({ file, cwd: folder }, ["."]);
    const { exitCode, stdout, stderr } = await project.cli(["verify", file]);
    assert.is(exitCode, 1, stderr);
    return stdout;
  }
  const changed = await printedWith((messages) => {
    eventOf(messages, "tax/b", "call.reported").spend.usd = 0;
  });
  assert.match(changed, /^ {2}tax\/b, seq \d+: the message before \S+ was changed or removed$/m);
  assert.not.match(changed, "tax/a");
  const removed = await printedWith((messages) =>
    messages.toSpliced(messages.findIndex(has("tax/a", "stage.ended")), 1),
  );
  assert.match(removed, /tax\/a, seq \d+: the message before/);
  const reordered = await printedWith((messages) => {
    const [first, second] = messages.filter(has("tax/a", "call.claimed"));
    return messages.map((message) => (message === first ? second : message === second ? first : message));
  });
  assert.match(reordered, /tax\/a, seq \d+: call.claimed is out of order/);
});

test("a mode that lacks a rollout or a stage is found, even with the hashes mended", async () => {
  const without = (isLeftOut) =>
    faultsWith((messages) => {
      const message = messages.find(({ task, events }) => task === "tax/a" && events.some(isLeftOut));
      message.events.splice(message.events.findIndex(isLeftOut), 1);
      return rechained(messages);
    });
  assert.match(
    await without(({ type, call }) => type === "call.ended" && call === "parallel/agg2/rollout"),
    "tax/a event: no machine asked for this stage.ended",
  );
  assert.match(
    await without(({ type }) => type === "stage.ended"),
    "tax/a event: no machine asked for this stage.started",
  );
});

test("the grades are held to their machines too, so a verdict that no worker reported is found", async () => {
  function forged(stored) {
    const messages = stored.map(({ data }) => readMessage(data, "grades"));
    const last = messages.findIndex(({ events }) => events.some(({ type }) => type === "call.ended"));
    const ended = messages[last].events.find(({ type }) => type === "call.ended");
    ended.outcome = { kind: "verdict", score: 1 - ended.outcome.score };
    return [...stored.slice(0, last), { data: writeMessage(messages[last]) }];
  }
  assert.match(
    await faultsWith(() => undefined, { grades: forged }),
    "of the grades: no machine asked for this call.ended",
  );
});

test("a removed task and a task's cut-off tail are found against the seal", async () => {
  assert.is(
    await faultsWith((all) => all.filter(({ task }) => task !== "tax/b")),
    "tax/b seal: it is sealed, but has no events",
  );
  assert.match(
    await faultsWith((all) => all.filter((message) => !has("tax/a", "pass.kept")(message))),
    /^tax\/a seal: .*cut off$/,
  );
  assert.match(await faultsWith(() => undefined, { grades: (all) => all.slice(0, -1) }), "the last grades sealed here");
});

test("a tail cut off with its seal is found against a saved head, which stays good as the run grows", async () => {
  const cut = (messages) => messages.slice(0, messages.findIndex(has(null, "launch.ended")) + 1);
  assert.is(await faultsWith(cut), "");
  assert.match(await faultsWith(cut, { head: intact.head }), "the log never had the saved head");
  await project.run();
  const later = await project.using((client) => client.verify({ head: intact.head.toUpperCase() }));
  assert.ok(later.ok);
  assert.is.not(later.head, intact.head);
});

test("with the hashes mended, the machines still refuse a forged choice, key or reuse", async () => {
  const forged = (task, type, change) =>
    faultsWith((messages) => {
      change(eventOf(messages, task, type));
      return rechained(messages);
    });
  const other = "0".repeat(64);
  assert.match(
    await forged("tax/a", "selection.made", (made) => (made.chosen.output = other)),
    "tax/a event: no machine asked",
  );
  assert.match(await forged("tax/a", "call.requested", (call) => (call.key = other)), "the key of base1 is not");
  assert.match(
    await forged("tax/b", "call.reused", (call) => (call.from = 7)),
    "reuses a result that no earlier pass has",
  );
});

test("a changed blob and a cut stream in the real store are named by the command, with exit 1", async () => {
  const { data } = (await project.events({ task: "tax/a", type: "call.reported" }))[0];
  await damageBlob(project, run, data.transcript.prompt, "another prompt");
  await withStore(project, async ({ manager }) => {
    const { state } = await manager.streams.info(streams.log(run));
    await manager.streams.update(streams.log(run), { max_msgs: state.messages - 1 });
  });
  const { exitCode, stdout } = await project.cli(["verify"]);
  assert.is(exitCode, 1);
  assert.match(stdout, `tax/a: the prompt of ${data.call} is missing or changed (blob ${data.transcript.prompt})`);
  assert.match(stdout, "the run, seq 100: the log has a gap here");
});

test.run();
