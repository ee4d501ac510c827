// `npm run real-eval` compares two harnesses with `harness2 eval`, on a real model and public tasks. Not part of CI.
// The tasks are BIG-Bench Hard's "sports understanding" (Suzgun and others, 2022; MIT). Its makers ask that they stay
// out of training data, so the user supplies the file, and it is never committed.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Command } from "commander";
import { execa } from "execa";
import { stringify } from "yaml";
import { z } from "zod";
import { parseOrRefuse } from "../../../services/base/parsing/fields.ts";
import { textOfFile } from "../../../services/base/parsing/text-file.ts";
import { parseJson } from "../../../services/tasks/json-file.ts";
import { runWithLlama } from "./program.ts";

const TASKS = 40;
const MAX_FILE_BYTES = 1_000_000;
const AGENT = "one-question.mjs";
const BASELINE = "Answer with one word: yes or no.";
const CANDIDATE = `${BASELINE} A sentence is plausible only if the action belongs to the sport that the athlete plays.`;

const Examples = z.object({ examples: z.array(z.object({ input: z.string(), target: z.string() })).min(TASKS) });

const options = new Command("npm run real-eval --")
  .requiredOption("--server <program>", "llama.cpp's llama-server")
  .requiredOption("--model <file>", "a chat model in GGUF format")
  .requiredOption("--tasks <file>", "bbh/sports_understanding.json of suzgunmirac/BIG-Bench-Hard")
  .requiredOption("--out <folder>", "where the project and its results go")
  .option("--threads <count>", "for the server", "1")
  .parse()
  .opts();

async function writeProject() {
  const json = parseJson(options.tasks, textOfFile(options.tasks, MAX_FILE_BYTES));
  const { examples } = parseOrRefuse(Examples, json, (path) => [options.tasks, ...path].join(" "));
  const rows = examples
    .slice(0, TASKS)
    .map(({ input, target }, index) => ({ id: `sports-${index + 1}`, request: input, expected: target }));
  const solver = { command: [process.execPath, `./${AGENT}`], env: ["LLAMA_URL", "LLAMA_API_KEY"] };
  const files = {
    // The sandbox would keep the agent from a server on loopback.
    "harness2.yaml": stringify({ tasks: "sports.jsonl", agents: { solver }, sandbox: "none", concurrency: 1 }),
    "sports.jsonl": rows.map((row) => JSON.stringify(row)).join("\n"),
    "baseline/system.md": BASELINE,
    "candidate/system.md": CANDIDATE,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(options.out, name)), { recursive: true });
    writeFileSync(join(options.out, name), `${text}\n`);
  }
  copyFileSync(new URL(AGENT, import.meta.url), join(options.out, AGENT));
}

async function compare(llama) {
  // At temperature 0 a second rollout would repeat the first.
  const args = ["eval", "--harness", "candidate", "--against", "baseline", "--repeats", "1"];
  const { exitCode } = await execa(process.execPath, [resolve("dist/services/cli/main.js"), ...args], {
    cwd: options.out,
    env: { LLAMA_URL: llama.baseUrl, LLAMA_API_KEY: llama.key },
    stdio: "inherit",
    reject: false,
  });
  return exitCode ?? 1;
}

await runWithLlama(options, compare, { prepare: writeProject });
