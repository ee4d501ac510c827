import { basename, isAbsolute, relative } from "node:path";
import { packagePath } from "../../base/package-path.ts";
import type { Episode } from "./story.ts";

const LABEL_WIDTH = 8;
const REAL_MODEL = "anthropic/claude-sonnet-4-6";

export const OPENING = `This demo improves an agent's harness on six small tasks with invented data. It needs no key and spends nothing.
Its model is a rule-based stand-in: it shows the wiring, and never a gain. The server, the state machines,
the agent and its scripts are the real ones.
`;

export interface Places {
  configFile: string;
  results: string;
}

export function closing(episodes: Episode[], { configFile, results }: Places): string {
  const harness2 = invocation();
  const config = `--config ${typed(configFile)}`;
  const paragraphs = [
    ...episodes.map(({ title, facts }) => [title, ...facts.map(([label, text]) => label.padEnd(LABEL_WIDTH) + text)]),
    [
      "The model was a rule-based stand-in",
      "Its slips and their cures were written for these tasks, so this run shows the wiring and never a gain.",
    ],
    [
      `The results are in ${nearby(results)}`,
      "tasks/<domain>/<task>/<mode>/output/    what was delivered",
      "tasks/<domain>/<task>/<mode>/harness/   the adopted harness",
      "library/<mode>/<domain>/INDEX.md        the lessons",
      `${harness2} status ${config}`,
    ],
    [
      "To use a real model on one of these tasks (this spends money)",
      "export ANTHROPIC_API_KEY=your-key",
      `${harness2} run ${config} --run real --model ${REAL_MODEL} \\`,
      "  --k 1 --mode parallel --only-domains bookkeeping --max-tasks 1",
    ],
    ["To start on your own tasks", `${harness2} init my-project`],
    ["To see this run in your browser, step by step", `${harness2} ui ${config}`],
  ];
  return paragraphs.map((lines) => `\n${lines.join("\n  ")}\n`).join("");
}

/** In a clone, and under npx, no `harness2` is on the user's PATH. */
function invocation(): string {
  const isInstalled = basename(process.argv[1] ?? "") === "harness2" && !process.env.npm_command;
  return isInstalled ? "harness2" : `node ${typed(packagePath("dist", "services", "cli", "main.js"))}`;
}

/** A path as one word of a shell command. */
function typed(path: string): string {
  const text = nearby(path);
  return /^[\w./][\w./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Relative to where the user stands, which under `npm start` may not be the working directory. */
function nearby(path: string): string {
  const inside = relative(process.env.INIT_CWD ?? process.cwd(), path);
  return inside.startsWith("..") || isAbsolute(inside) ? path : inside;
}
