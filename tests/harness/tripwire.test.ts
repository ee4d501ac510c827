import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { answerKeyMatcher, fileHoldsGraderMarker, holdsGraderMarker } from "../../services/harness/tripwire.ts";
import { folderWith } from "./folders.ts";

const UNMISTAKABLE = [
  "deterministic_eval_summary",
  "deterministic_eval_result",
  "judge_scope_and_deterministic_status",
  "Judge findings on the rendered result",
];
const QUOTED_KEYS = ['"passed_count"', '"pass_rate"', '"test_pass_rate"'];
const STREAM_CHUNK_BYTES = 64 * 1024;

test("four markers trip in evidence and seven in a harness", () => {
  const texts = [...UNMISTAKABLE, ...QUOTED_KEYS, "pass_rate", "judge findings on the rendered result"];
  const tripping = (where) => texts.filter((text) => holdsGraderMarker(`a ${text} b`, where));
  assert.equal(tripping("evidence"), UNMISTAKABLE);
  assert.equal(tripping("harness"), [...UNMISTAKABLE, ...QUOTED_KEYS]);
});

test("a marker is found wherever a file's chunks divide it", async () => {
  const holds = (text) => fileHoldsGraderMarker(join(folderWith({ file: text }), "file"));
  const marker = UNMISTAKABLE[3];
  for (let split = 0; split <= marker.length; split++) {
    assert.ok(await holds(`${"x".repeat(STREAM_CHUNK_BYTES - split)}${marker}é`), `split at ${split}`);
  }
  assert.not(await holds('{"pass_rate": 0.9}'.repeat(10_000)));
});

test("a pattern matches however it is spelled, from the start or after a slash", () => {
  const keys = ["expected/a.txt", "job/expected/deep/b", "./expected/c", "job\\expected\\d"];
  const others = ["unexpected/a.txt", "Expected/a.txt", "expected.txt", "job/expected-not/a"];
  for (const pattern of [
    "expected/**",
    "./expected/**",
    "/expected/*",
    ".\\expected\\**",
    "**/expected/**",
    "expected/",
  ]) {
    assert.equal([...keys, ...others].filter(answerKeyMatcher([pattern])), keys, pattern);
  }
});

test("dots and brackets are literal, a star crosses slashes, and a blank pattern matches nothing", () => {
  const matches = answerKeyMatcher([".key", "task.json", "answers (v1)/*.csv", "", "./"]);
  const keys = ["a/.key", "task.json", "answers (v1)/2024/q1.csv"];
  assert.equal([...keys, "key", "taskxjson", "subtask.json", "task.jsonl"].filter(matches), keys);
  assert.not(answerKeyMatcher(["*a*a*a*a*a*a*a*a*b"])("a".repeat(4_000)));
});

test.run();
