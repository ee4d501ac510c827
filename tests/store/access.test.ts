import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { digestOfBytes } from "../../events/digest.ts";
import { ACCESS_ROLES } from "../../services/store/access/permissions.ts";
import { isLit, lightBeacon } from "../../services/store/beacon.ts";
import { BlobStore } from "../../services/store/blob-store.ts";
import { ensureStream, openStore } from "../../services/store/connection.ts";
import { readStream } from "../../services/store/reading.ts";
import { fruitScript, RUBRIC, scoresOf } from "../client/judge/judging.ts";
import { collect, newProject, refusalOf } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";

const project = await newProject({ files: { "tasks/tax/a/grading/rubric.yaml": RUBRIC } });
const home = project.path(".harness2");
const fileOf = (role) => join(home, "access", `${role}.json`);
const open = (address) => openStore({ home, ...address }, () => {});
const as = {};
const owner = await open({ listen: { address: "127.0.0.1:0" } });

/** The roles that the server lets do something. */
async function whoMay(action) {
  const permitted = [];
  for (const role of ACCESS_ROLES.filter((name) => name !== "coordinator")) {
    const error = await action(as[role]).then(
      () => undefined,
      (thrown) => thrown,
    );
    // A request that nobody answers was let through all the same.
    if (!error || error.code === "503") permitted.push(role);
    else if (error.code !== "PERMISSIONS_VIOLATION") throw error;
  }
  return permitted.join(" ");
}

test.before(async () => {
  for (const role of ACCESS_ROLES) as[role] = await open({ signIn: { credentialsFile: fileOf(role) } });
});

test.after(async () => {
  for (const store of [...Object.values(as), owner]) await store?.close();
});

test("a worker's rights are enough for a whole run, which an observer can read and cannot change", async () => {
  const worker = project.cli(["worker", "--credentials", fileOf("worker")], { cwd: scratch() });
  const firstLine = String(await once(worker.stderr, "data"));
  assert.match(firstLine, "Waiting for a coordinator", firstLine);
  const ended = worker.then(({ stderr }) => assert.unreachable(stderr));
  const summary = await Promise.race([project.run({ run: "r", concurrency: 0 }), ended]).finally(() => worker.kill());
  await worker;
  assert.is(summary.status, "done");
  assert.ok(project.calls.length > 0);

  const observe = (...args) => project.cli([...args, "--credentials", fileOf("observer"), "--home", scratch()]);
  for (const { exitCode, stdout, stderr } of await Promise.all(["status", "runs", "library"].map((c) => observe(c)))) {
    assert.equal([exitCode, stderr], [0, ""]);
    assert.ok(stdout);
  }
  const events = await project.using((client) => collect(client.events()), { credentials: fileOf("observer") });
  assert.equal(events, await project.events());
  for (const { exitCode, stderr } of await Promise.all([observe("run"), observe("delete", "r", "--yes")])) {
    assert.is(exitCode, 1);
    assert.match(stderr, /^harness2: These credentials do not permit.*$/m, stderr);
    assert.not.match(stderr, "NatsError");
  }
});

test("only a worker with the judge's credentials grades, and an observer reads the report", async () => {
  project.agent.script = fruitScript;
  const start = (role) => project.cli(["worker", "--credentials", fileOf(role)], { cwd: scratch() });
  const workers = [start("worker")];
  let said = "";
  workers[0].stderr.on("data", (text) => (said += text));
  const judging = project.using((client) => client.judge({ concurrency: 0 }));
  try {
    await until(() => said.includes("passing over the judge: it needs a judge's credentials"), "the worker's refusal");
    assert.not(project.agent.calls.some(({ role }) => role === "judge"));
    workers.push(start("judge"));
    assert.equal(scoresOf(await judging), { base: 0, parallel: 0 });
  } finally {
    for (const worker of workers) worker.kill();
    await Promise.all(workers);
  }
  const { stdout } = await project.cli(["report", "--json", "--credentials", fileOf("observer"), "--home", scratch()]);
  assert.is(JSON.parse(stdout).arms[0].graded, 1);
  const [{ criteria, unread }] = JSON.parse(stdout).runs[0].verdicts;
  assert.equal([criteria[0].text, criteria[0].verdicts[0].reason, criteria[0].verdicts[0].score], [null, null, 0]);
  assert.match(unread, "may not read grading material");
});

test("each role publishes only what is its own", async () => {
  for (const name of ["grading", "grades", "live"]) {
    await ensureStream(owner, { name: `H2_${name.toUpperCase()}`, subjects: [`h2.${name}.>`], allow_direct: true });
    await owner.jetStream.publish(`h2.${name}.r.x`);
  }
  const expected = {
    "h2.log.r.run": "",
    "h2.grades.r.x": "",
    "h2.queue.r.solver": "",
    "h2.offer.r.solver": "",
    "h2.answer.w": "",
    "h2.adopt": "",
    "h2.grading.r.y": "judge",
    "h2.live.r.x": "worker judge",
    "h2.inbox.other": "worker judge",
    "h2.heartbeat.w": "worker judge",
  };
  for (const [subject, roles] of Object.entries(expected)) {
    assert.is(await whoMay((store) => store.jetStream.publish(subject)), roles, subject);
  }
});

test("each role reads only what is its own, by any way of reading", async () => {
  await owner.jetStream.publish("h2.inbox.other");
  for (const [stream, subject, looks, follows] of [
    ["H2_INBOX", "h2.inbox.other", "", ""],
    ["H2_GRADING", "h2.grading.r.x", "judge", ""],
    ["H2_GRADES", "h2.grades.r.x", "observer", "observer"],
    ["H2_LIVE", "h2.live.r.x", "observer", "observer"],
  ]) {
    assert.is(await whoMay(({ manager }) => manager.streams.getMessage(stream, { last_by_subj: subject })), looks);
    assert.is(await whoMay(({ nats }) => nats.request(`$JS.API.DIRECT.GET.${stream}.${subject}`)), looks);
    assert.is(await whoMay((store) => collect(readStream(store, stream))), follows);
    assert.is(
      await whoMay(({ manager }) => manager.consumers.add(stream, { name: "named", ack_policy: "none" })),
      follows,
    );
  }
  for (const subject of [">", "h2.inbox.*", "h2.grading.>", "h2.grades.>", "_INBOX_coordinator.>"]) {
    assert.is(await whoMay(({ nats }) => collect(nats.subscribe(subject, { timeout: 2000 }))), "", subject);
  }
  const putOut = await lightBeacon(owner, "r", "b");
  const asked = [isLit(as.observer, "r", "b"), isLit(as.observer, "r", "none"), isLit(as.observer, "copy", "b")];
  assert.equal(await Promise.all(asked), [true, false, false]);
  putOut();
});

test("no role but the coordinator changes a stream, and a worker cannot replace a blob", async () => {
  for (const change of [
    ({ manager }) => manager.streams.add({ name: "mine", subjects: ["mine"] }),
    ({ manager }) => manager.streams.update("H2_BLOBS_r", { max_msgs: 1 }),
    ({ manager }) => manager.streams.purge("H2_BLOBS_r"),
    ({ manager }) => manager.streams.deleteMessage("H2_BLOBS_r", 1),
    ({ manager }) => manager.streams.delete("H2_LOG_r"),
    ({ manager }) => manager.consumers.delete("H2_INBOX", "r"),
    ({ manager }) => manager.consumers.delete("H2_OFFERS", "solver-r"),
  ]) {
    assert.is(await whoMay(change), "", String(change));
  }
  const bytes = Buffer.from("the first");
  const digest = digestOfBytes(bytes);
  assert.is(await whoMay((store) => new BlobStore(store, "r").put(bytes)), "worker judge");
  const refused = await as.worker.jetStream.publish(`h2.blob.r.${digest}`, "another").catch((error) => error);
  assert.match(refused.api_error.description, "maximum messages per subject");
  assert.is(Buffer.from(await new BlobStore(as.observer, "r").get(digest)).toString(), "the first");
});

test("no reply that a role asks for is stored in a stream, or deletes one", async () => {
  const empty = await new BlobStore(owner, "r").put(new Uint8Array());
  const putOut = await lightBeacon(owner, "r", "b");
  const streams = ["H2_LOG_r", "H2_GRADES", "H2_QUEUES", "H2_ANSWERS", "H2_GRADING"];
  const state = async () => ({
    ends: await Promise.all(streams.map(async (name) => (await owner.manager.streams.info(name)).state.last_seq)),
    inbox: (await owner.manager.consumers.info("H2_INBOX", "r")).name,
  });
  const before = await state();
  const targets = [
    "h2.log.r.run",
    "h2.grades.r",
    "h2.queue.r.solver",
    "h2.answer.w",
    "$JS.API.STREAM.DELETE.H2_LOG_r",
    "$JS.API.CONSUMER.DELETE.H2_INBOX.r",
  ];
  for (const role of ["observer", "worker", "judge"]) {
    const { nats, manager } = as[role];
    const { name } = await manager.consumers.add("H2_QUEUES", { ack_policy: "none" });
    const requests = [
      "$JS.API.STREAM.INFO.H2_LOG_r",
      `$JS.API.DIRECT.GET.H2_BLOBS_r.h2.blob.r.${empty}`,
      `$JS.API.CONSUMER.MSG.NEXT.H2_QUEUES.${name}`,
      role === "observer" ? "h2.beacon.r.b" : "h2.heartbeat.w",
    ];
    for (const request of requests) {
      for (const reply of role === "judge" ? targets : [...targets, "h2.grading.r.z"])
        nats.publish(request, undefined, { reply });
      // Answers come in order, so the others have gone out once this one is back.
      await nats.request(request, undefined, { timeout: 1000 }).catch((error) => assert.is(error.code, "TIMEOUT"));
    }
  }
  putOut();
  assert.equal(await state(), before);
  assert.equal(
    (await project.using((client) => client.verify(), { run: "r" })).faults.filter(({ log }) => log !== "grades"),
    [],
  );
});

test("no credentials and wrong ones are refused, and no password is shown or logged", async () => {
  const { address, password } = JSON.parse(readFileSync(fileOf("worker"), "utf8"));
  for (const natsUrl of [address, address.replace("//", `//coordinator:${password}@`)]) {
    const message = await refusalOf(open({ natsUrl }));
    assert.match(message, `${address} refused the sign-in`);
    assert.not.match(message, password);
  }
  assert.not.match(readFileSync(join(home, "server", "server.log"), "utf8"), password);
  for (const role of ACCESS_ROLES) assert.is(statSync(fileOf(role)).mode & 0o777, 0o600);
});

test("a listener that the running server lacks is refused", async () => {
  assert.match(await refusalOf(open({ listen: { address: "127.0.0.2:0" } })), "already running without the listener");
  assert.match(await refusalOf(open({ listen: { address: "4222" } })), "write it as HOST:PORT");
});

test.run();
