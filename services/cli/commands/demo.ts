import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { ifMissing } from "../../base/failures.ts";
import { refusal } from "../../base/refusal.ts";
import type { Client } from "../../client/index.ts";
import { afterLearning, afterRun, OPENING } from "../../launch/demo/narration.ts";
import { type Demo, openDemo } from "../../launch/demo/open-demo.ts";
import { episodesOf, storyEventsIn } from "../../launch/demo/story.ts";
import { LEARNED_DIFF, LEARNED_FOLDER } from "../../outputs/learn/sections.ts";
import { EXIT, exitCodeOf, exitCodeOfEval } from "../exit-codes.ts";
import { interruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { note, print, printJson } from "../terminal.ts";
import { learningLines } from "../views/learning.ts";
import { summaryLines } from "../views/summary.ts";
import { watchLaunch } from "../watch-launch.ts";
import { withClient } from "../with-client.ts";

/** The stand-in always answers alike, so more would only repeat it. */
const SMALL_LEARNING = { candidates: 1, repeats: 1 };

interface Showing {
  demo: Demo;
  json: boolean | undefined;
  /** One for both parts, so that a Ctrl-C between them counts. */
  signal: AbortSignal;
}

async function run(client: Client, { demo, json, signal }: Showing) {
  const summary = await watchLaunch((hooks) => client.run({}, hooks), signal);
  const results = client.resultsOf(summary.run);
  if (!json) print(summaryLines(summary, results));
  if (!json && exitCodeOf(summary) === EXIT.ok)
    print(afterRun(await episodesOf(await storyEventsIn(client.events({})), await client.blobs()), results, demo));
  return { ...summary, results, standIn: true };
}

async function learn(client: Client, { demo, json, signal }: Showing) {
  const result = await watchLaunch((hooks) => client.learn(SMALL_LEARNING, hooks), signal);
  const results = client.resultsOf(result.run);
  const diff = await readFile(join(results, LEARNED_FOLDER, LEARNED_DIFF), "utf8").catch(ifMissing);
  if (!json) print(result.status === "done" ? afterLearning(result, diff ?? "", demo) : learningLines(result, results));
  return result;
}

export async function main({ global, operands: [directory = "harness2-demo"] }: Invocation) {
  if (global.config)
    throw refusal("--config", 'the demo has its own settings; name a folder, as in "harness2 demo DIR"');
  const demo = await openDemo(resolve(directory), process.env);
  const { configFile, learnConfigFile, environment } = demo;
  OPENING.split("\n").forEach(note);
  const showing = { demo, json: global.json, signal: interruption() };
  try {
    const summary = await withClient({ ...global, config: configFile }, (client) => run(client, showing), environment);
    // With --home or --nats both runs are in one store, and a name that was given is the first one's.
    const ofLearning = { ...global, config: learnConfigFile, run: global.run && `${global.run}-learn` };
    const learning =
      exitCodeOf(summary) === EXIT.ok
        ? await withClient(ofLearning, (client) => learn(client, showing), environment)
        : undefined;
    if (global.json) printJson({ ...summary, learning });
    return learning ? exitCodeOfEval(learning) : exitCodeOf(summary);
  } finally {
    await demo.close();
  }
}
