import { appendFile, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { PROVIDERS } from "../../agents/providers.ts";
import { type Environment, variable } from "../../base/environment.ts";
import { expecting, ifMissing } from "../../base/failures.ts";
import { refuseFile } from "../../base/refusal.ts";
import { defaultHarness } from "../../harness/base-harness.ts";
import { CONFIG_NAME, locate } from "../settings/location.ts";
import { EXAMPLE_TASK, starterSettings } from "./starter-files.ts";

const IGNORED = [".env", ".harness2", "runs"];
const STARTER_MODELS = [
  { provider: "anthropic", name: "claude-sonnet-4-6" },
  { provider: "openai", name: "gpt-5.4" },
  { provider: "google", name: "gemini-2.5-pro" },
] as const;

/** Paths relative to the project. */
export interface InitResult {
  written: string[];
  kept: string[];
}

/** Never overwrites. A tasks or harness folder that is already in use gets nothing added to it. */
export async function initProject(directory: string, environment: Environment): Promise<InitResult> {
  await mkdir(directory, { recursive: true }).catch(refuseFile(directory));
  const location = await locate({}, directory, environment);
  const result: InitResult = { written: [], kept: [] };

  async function write(path: string, content: string | Uint8Array): Promise<void> {
    const target = join(directory, path);
    await mkdir(dirname(target), { recursive: true }).catch(refuseFile(dirname(target)));
    await writeFile(target, content, { flag: "wx" }).catch(refuseFile(target));
    result.written.push(path);
  }

  if (location.configFile) result.kept.push(basename(location.configFile));
  else await write(CONFIG_NAME, settingsFor(location.environment));
  for (const [folder, files] of Object.entries({ tasks: Object.entries(EXAMPLE_TASK), harness: defaultHarness() })) {
    const place = join(directory, folder);
    const names = (await readdir(place).catch(ifMissing).catch(refuseFile(place))) ?? [];
    if (names.some((name) => !name.startsWith("."))) result.kept.push(folder);
    else for (const [path, content] of files) await write(`${folder}/${path}`, content);
  }
  result[(await extendGitignore(join(directory, ".gitignore"))) ? "written" : "kept"].push(".gitignore");
  return result;
}

function settingsFor(environment: Environment): string {
  const candidates = STARTER_MODELS.flatMap(({ provider, name }) =>
    PROVIDERS[provider].keyVariables.map((key) => ({ model: `${provider}/${name}`, key })),
  );
  const chosen = candidates.find(({ key }) => variable(environment, key)) ?? candidates[0];
  if (!chosen) throw new Error("no provider names a key variable");
  return starterSettings(chosen.model, chosen.key);
}

/** Says whether anything had to be added. */
async function extendGitignore(path: string): Promise<boolean> {
  const text = (await readFile(path, "utf8").catch(expecting("ENOENT")).catch(refuseFile(path))) ?? "";
  const present = text.split("\n").map((line) => line.trim().replace(/^\/|\/$/g, ""));
  const missing = IGNORED.filter((name) => !present.includes(name));
  if (missing.length === 0) return false;
  const start = text === "" || text.endsWith("\n") ? "" : "\n";
  await appendFile(path, `${start}${missing.join("\n")}\n`).catch(refuseFile(path));
  return true;
}
