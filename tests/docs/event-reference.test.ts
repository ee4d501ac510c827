// Reads a real run as docs/events.md tells a stranger to: the reading uses no code of harness2.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { decode } from "@msgpack/msgpack";
import { Ajv2020 } from "ajv/dist/2020.js";
import { execa } from "execa";
import { connect, type JetStreamManager, type NatsConnection } from "nats";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fruitScript, RUBRIC } from "../client/judge/judging.ts";
import { collect, newProject } from "../support/project.ts";
import { eventFiles } from "./generated/event-files.ts";
import { outdated } from "./generated/generated.ts";

const RUN = "Run_2.b";
const TASKS = ["tax/Café 1", `tax/${"long".repeat(30)}`];
const page = readFileSync("docs/events.md", "utf8");
const ajv = new Ajv2020({ allowUnionTypes: true });
ajv.addSchema(JSON.parse(readFileSync("docs/events.schema.json", "utf8")), "log");

const project = await newProject({ tasks: TASKS, files: { [`tasks/${TASKS[0]}/grading/rubric.yaml`]: RUBRIC } });
const credentials = project.path(".harness2/access/observer.json");
let owner: Awaited<ReturnType<typeof project.connect>>;
let nats: NatsConnection;
let manager: JetStreamManager;

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

function token(id: string): string {
  const written = [...Buffer.from(id)].map((byte) => {
    const character = String.fromCharCode(byte);
    return /[a-z0-9-]/.test(character) ? character : `_${byte.toString(16).padStart(2, "0")}`;
  });
  const text = written.join("");
  return text.length > 0 && text.length <= 100 ? text : `${text.slice(0, 34)}__${sha256(id)}`;
}

async function messagesOf(stream: string, filter_subject: string) {
  const { name, num_pending } = await manager.consumers.add(stream, { ack_policy: "none", filter_subject });
  assert.ok(num_pending > 0, `nothing on ${filter_subject}`);
  const consumer = await nats.jetstream().consumers.get(stream, name);
  return collect(await consumer.fetch({ max_messages: num_pending }));
}

function assertValid(schema: string, value: unknown): void {
  assert.ok(ajv.validate(schema, value), ajv.errorsText());
}

test.before(async () => {
  project.agent.script = fruitScript;
  owner = await project.connect({ run: RUN, listen: "127.0.0.1:0" });
  await owner.run({ mode: "parallel,sequential", control: "best-of-n" });
  await owner.judge({});
  const { address, user, password } = JSON.parse(readFileSync(credentials, "utf8"));
  nats = await connect({ servers: address.split(","), user, pass: password, inboxPrefix: "_INBOX_observer" });
  manager = await nats.jetstreamManager({ checkAPI: false });
});

test.after(async () => {
  await nats?.close();
  await owner?.close();
});

test("the page and the schema are those of today's events", () => {
  assert.equal(outdated(eventFiles()), [], "run npm run docs");
});

test("the page's example prints the events that harness2 prints", async () => {
  const input = /```js\n(.*?)```/s.exec(page)[1];
  const { stdout } = await execa(process.execPath, ["--input-type=module", "-", credentials], { input });
  const printed = stdout.split("\n").map((line) => JSON.parse(line));
  assert.ok(printed.some(({ type }) => type === "task.ended"));
  assert.equal(printed, await project.events());
});

test("every log message is on the subject that the page gives, chained, and valid", async () => {
  const [stream, prefix] = [`H2_LOG_${token(RUN)}`, `h2.log.${token(RUN)}`];
  const heads = new Map();
  for (const { subject, data } of await messagesOf(stream, `${prefix}.>`)) {
    const message = decode(data);
    assertValid("log", message);
    assert.is(subject, message.task === null ? `${prefix}.run` : `${prefix}.task.${token(message.task)}`);
    assert.is(message.previous, heads.get(subject) ?? null);
    heads.set(subject, sha256(data));
  }
  assert.is(heads.size, TASKS.length + 1);
});

test("the schema refuses an unknown event, a missing field and a task's event on the run's subject", async () => {
  const [first] = await messagesOf(`H2_LOG_${token(RUN)}`, `h2.log.${token(RUN)}.run`);
  const message = decode(first.data);
  const [launch] = message.events;
  const lost = { type: "call.lost", generation: 1, call: "c", attempt: 1 };
  assertValid("log", { ...message, task: "a", events: [lost] });
  for (const event of [{ ...launch, type: "launch.begun" }, { ...launch, pins: undefined }, lost]) {
    assert.not(ajv.validate("log", { ...message, events: [event] }));
  }
});

test("grades, live steps and blobs are where the page says, and valid", async () => {
  for (const { data } of await messagesOf("H2_GRADES", `h2.grades.${token(RUN)}`)) {
    const message = decode(data);
    assertValid(`log#/$defs/${message.task === null ? "GradeRunMessage" : "GradeMessage"}`, message);
  }
  for (const { data } of await messagesOf("H2_LIVE", `h2.live.${token(RUN)}.>`)) {
    assertValid("log#/$defs/LiveStep", decode(data));
  }
  const { task, data } = (await project.events()).find(({ type }) => type === "call.reported");
  await messagesOf("H2_LIVE", `h2.live.${token(RUN)}.${token(task)}.${token(data.call)}`);
  const { prompt } = data.transcript;
  const [blob] = await messagesOf(`H2_BLOBS_${token(RUN)}`, `h2.blob.${token(RUN)}.${prompt}`);
  assert.is(sha256(blob.data), prompt);
});

test.run();
