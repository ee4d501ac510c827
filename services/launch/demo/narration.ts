import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { packagePath } from "../../base/package-path.ts";
import { quoted } from "../../base/shell-quoting.ts";
import { counted, oneLine } from "../../base/wording.ts";
import type { LearnResult } from "../../outputs/learn/learn-result.ts";
import { learnEvidence, learnHeadline } from "../../outputs/learn/wording.ts";
import type { Demo } from "./open-demo.ts";
import type { Episode } from "./story.ts";

const LABEL_WIDTH = 8;
const REAL_MODEL = "anthropic/claude-sonnet-4-6";

export const OPENING = `This demo improves an agent's harness on six small tasks with invented data, and then learns one
harness and tests it on unseen tasks. It needs no key and spends nothing.
Its model is a rule-based stand-in: it shows the wiring, and never a gain. The server, the state machines,
the agent and its scripts are the real ones.
`;

/** What was worth a look in the run, and where its results are. */
export function afterRun(episodes: Episode[], results: string, { configFile }: Demo): string[] {
  const harness2 = invocation();
  const config = `--config ${typed(configFile)}`;
  const paragraphs = [
    ...episodes.map(({ title, facts }) => [title, ...facts.map(([label, text]) => label.padEnd(LABEL_WIDTH) + text)]),
    [
      `The results are in ${nearby(results)}`,
      "tasks/<domain>/<task>/<mode>/output/    what was delivered",
      "tasks/<domain>/<task>/<mode>/harness/   the adopted harness",
      "library/<mode>/<domain>/INDEX.md        the lessons",
      `${harness2} status ${config}`,
    ],
  ];
  return linesOf([...paragraphs, ["That gave each task a harness of its own. Next, learn makes one for all."]]);
}

/** `diff` is empty where nothing was learned. */
export function afterLearning(result: LearnResult, diff: string, { configFile, learnConfigFile }: Demo): string[] {
  const harness2 = invocation();
  const [config, learnConfig] = [configFile, learnConfigFile].map((file) => `--config ${typed(file)}`);
  const isBetter = result.verdict === "better";
  const edits = result.edits.map(({ text, tasks }) => `${oneLine(text)} (from ${oneLine(tasks.join(", "))})`);
  const learned = [
    [`What learn made of ${counted(result.split.train.length, "training task")}`, ...edits],
    ["Its diff", ...diff.replaceAll("\t", "    ").trimEnd().split("\n")],
  ];
  const apply = `${harness2} apply ${learnConfig} --to ${typed(join(dirname(learnConfigFile), "harness"))}`;
  return linesOf([
    ...(diff ? learned : []),
    [learnHeadline(result), ...learnEvidence(result)],
    [
      "The model was a rule-based stand-in",
      "Its slips and their cures were written for these tasks, so this shows the wiring and never a gain.",
    ],
    [
      `To see the whole result${isBetter ? ", and to use the learned harness" : ""}`,
      `${harness2} status ${learnConfig}`,
      ...(isBetter ? [apply] : []),
    ],
    [
      "To use a real model on one of the first six tasks (this spends money)",
      "export ANTHROPIC_API_KEY=your-key",
      `${harness2} run ${config} --run real --model ${REAL_MODEL} \\`,
      "  --k 1 --mode parallel --only-domains bookkeeping --max-tasks 1",
    ],
    ["To start on your own tasks", `${harness2} init my-project`],
    ["To see the first run in your browser, step by step", `${harness2} ui ${config}`],
    ["To see the learning there: its race, its test, and the tasks behind each edit", `${harness2} ui ${learnConfig}`],
  ]);
}

function linesOf(paragraphs: string[][]): string[] {
  return paragraphs.flatMap(([heading = "", ...lines]) => ["", heading, ...lines.map((line) => `  ${line}`)]);
}

/** In a clone, and under npx, no `harness2` is on the user's PATH. */
function invocation(): string {
  const isInstalled = basename(process.argv[1] ?? "") === "harness2" && !process.env.npm_command;
  return isInstalled ? "harness2" : `node ${typed(packagePath("dist", "services", "cli", "main.js"))}`;
}

/** A path as one word of a shell command. */
function typed(path: string): string {
  const text = nearby(path);
  return /^[\w./][\w./-]*$/.test(text) ? text : quoted(text);
}

/** Relative to where the user stands, which under `npm start` may not be the working directory. */
function nearby(path: string): string {
  const inside = relative(process.env.INIT_CWD ?? process.cwd(), path);
  return inside.startsWith("..") || isAbsolute(inside) ? path : inside;
}
