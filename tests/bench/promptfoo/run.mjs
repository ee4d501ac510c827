import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { BARE } from "../project.mjs";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const PROMPTFOO = join(HERE, "node_modules/.bin/promptfoo");
const SETTINGS = {
  PROMPTFOO_DISABLE_TELEMETRY: "1",
  PROMPTFOO_DISABLE_UPDATE: "1",
  PROMPTFOO_FAILED_TEST_EXIT_CODE: "0",
};
/** Nobody is watching, so nothing is drawn. Its database still gets every result. */
const UNWATCHED = ["--no-progress-bar", "--no-table"];

/** It needs a newer Node than harness2 does. It gets no network, so that no report of its use leaves the machine. */
function promptfoo(directory, ...args) {
  const env = { ...BARE.env, ...SETTINGS, HOME: directory };
  return execa("unshare", ["--map-root-user", "--net", "node22", PROMPTFOO, ...args], { ...BARE, env, cwd: directory });
}

/** Gives its version. */
export async function installPromptfoo() {
  const node = await execa("node22", ["--print", "path.dirname(process.execPath)"], { reject: false });
  if (node.failed)
    throw new Error('"peers" needs Node 22 on PATH as node22: micromamba install -c conda-forge nodejs=22');
  const env = { PATH: `${node.stdout}:${process.env.PATH}` };
  if (!existsSync(PROMPTFOO)) await execa("npm", ["install", "--no-package-lock"], { cwd: HERE, env });
  return `promptfoo ${JSON.parse(readFileSync(join(HERE, "package.json"), "utf8")).dependencies.promptfoo}`;
}

export async function runOnPromptfoo({ directory, tasks, script, atOnce }) {
  mkdirSync(join(directory, "output"));
  const tests = tasks.map(({ id, expected }) => ({ vars: { id }, assert: [{ type: "contains", value: expected }] }));
  const config = { prompts: ["{{id}}"], providers: [`exec: sh ${script} output`], tests };
  writeFileSync(join(directory, "promptfooconfig.json"), JSON.stringify(config));
  const flags = ["--max-concurrency", `${atOnce}`, "--no-cache", "--output", "results.json", ...UNWATCHED];
  const { durationMs } = await promptfoo(directory, "eval", ...flags);
  const { results } = JSON.parse(readFileSync(join(directory, "results.json"), "utf8")).results;
  const rollouts = results.map(({ vars: { id }, score }) => ({
    id,
    score,
    left: readFileSync(join(directory, "output", `${id}.txt`), "utf8"),
  }));
  return { ms: durationMs, rollouts };
}
