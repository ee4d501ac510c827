// `npm run real-model -- --server llama-server --model FILE.gguf` takes one task through a real model. Not part of CI.
import { cpSync } from "node:fs";
import { basename } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { newProject } from "../../support/project.ts";
import { problemsOf } from "./problems.ts";
import { runWithLlama } from "./program.ts";

const MAX_PROGRESS_CHARS = 300;

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 999999.");
  return Number(text);
}

const options = new Command("npm run real-model --")
  .requiredOption("--server <program>", "llama.cpp's llama-server")
  .requiredOption("--model <file>", "a chat model in GGUF format")
  .option("--threads <count>", "for the server", wholeNumber, 1)
  .option("--max-turns <count>", "in one call", wholeNumber, 3)
  .option("--max-output-tokens <count>", "in one answer", wholeNumber, 200)
  .option("--timeout <seconds>", "for one call", wholeNumber, 300)
  .option("--mode <mode>", "parallel or sequential", "parallel")
  .option("--sandbox <setting>", "auto or none", "auto")
  .option("--keep <folder>", "copy the results here")
  .parse()
  .opts();

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());

/** A call can take minutes on a small machine. */
function onEvent({ type, time, data }) {
  if (type === "call.ended") console.log(`${time} ${JSON.stringify(data).slice(0, MAX_PROGRESS_CHARS)}`);
}

async function runTask(llama) {
  const solver = {
    kind: "builtin",
    model: `openai-compatible/${basename(options.model, ".gguf")}`,
    baseUrl: llama.baseUrl,
    apiKeyEnv: "LLAMA_API_KEY",
    price: { input: 0, output: 0 },
    maxTurns: options.maxTurns,
    maxOutputTokens: options.maxOutputTokens,
    timeoutSeconds: options.timeout,
  };
  const project = await newProject({
    settings: { agents: { solver }, sandbox: options.sandbox, concurrency: 1 },
    files: {
      ".env": `LLAMA_API_KEY=${llama.key}\n`,
      "tasks/tax/a/task.md": "Add up the numbers in input/numbers.txt and write the sum to output/sum.txt.\n",
    },
  });
  const summary = await project.run({ k: 1, modes: [options.mode] }, { signal: interruption.signal, onEvent });
  if (options.keep) cpSync(project.path("runs", summary.run), options.keep, { recursive: true });
  const results = project.results(summary);
  return { summary, results };
}

function show({ status, spend, tasks: [task] }, results, servedTokens) {
  console.log(`Run ${status}, task ${task.status}, ${spend.calls} calls`);
  console.log(`${spend.inputTokens} tokens in, ${spend.outputTokens} out; the server counted ${servedTokens} out`);
  for (const [mode, { stages, selection, lesson }] of Object.entries(task.modes)) {
    for (const { label, fellBack, keptBase } of stages) {
      console.log(`${mode} ${label}: ${fellBack ? "fell back" : keptBase ? "changed nothing" : "edited the harness"}`);
    }
    const chosen = `${selection?.label ?? "nothing"}${selection?.fallback ? " by fallback" : ""}`;
    const sum = JSON.stringify(results[`${selection?.output}/sum.txt`]) ?? "missing";
    console.log(`${mode}: chose ${chosen}, ${lesson ? "a" : "no"} lesson, sum.txt is ${sum}`);
  }
  for (const error of task.errors) console.log(`Recorded: ${JSON.stringify(error)}`);
}

await runWithLlama(options, async (llama) => {
  const { summary, results } = await runTask(llama);
  show(summary, results, await llama.outputTokens());
  const problems = problemsOf(summary, results, llama.key);
  console.log(problems.map((problem) => `FAIL ${problem}`).join("\n") || "The run ended cleanly.");
  return problems.length > 0 ? 1 : 0;
});
