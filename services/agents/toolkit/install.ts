import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import type { Downloading } from "../../base/network/download.ts";
import { withNetwork } from "../../base/network/programs.ts";
import { withoutCredentials } from "../../base/network/proxies.ts";
import { refusal, refuseFile } from "../../base/refusal.ts";
import { UserError } from "../../base/user-error.ts";
import { counted, oneLine } from "../../base/wording.ts";
import { isInstalled } from "../process/environment.ts";
import {
  INSTALLED_NAME,
  pythonIn,
  type Recipe,
  systemInstallCommand,
  TOOLKITS_VARIABLE,
  toolkitFolder,
} from "./toolkits.ts";

const STEP_LIMIT_MS = 3_600_000;
const MAX_SAID_CHARS = 300;
const NEWER_PYTHONS = 5;
const PIP = ["pip", "--no-input", "--disable-pip-version-check"];

export interface ToolkitSetup {
  directory: string;
  status: "installed" | "present" | "planned" | "failed";
  /** Why it failed, with the next step. */
  problem: string | null;
  /** The programs that this machine lacks, which only its own package manager can give. */
  missingPrograms: string[];
  /** Installs those on Debian and Ubuntu. */
  installCommand: string | null;
}

export async function setUpToolkit(recipe: Recipe, dryRun: boolean, how: Downloading): Promise<ToolkitSetup> {
  const { name, requirements, programs, leastMinorVersion } = recipe;
  const directory = toolkitFolder(name, how.environment);
  const found = await Promise.all(programs.map((program) => isInstalled(program, how.environment)));
  const missingPrograms = programs.filter((_, index) => !found[index]);
  const installCommand = missingPrograms.length > 0 ? systemInstallCommand(missingPrograms) : null;
  const about = { directory, problem: null, missingPrograms, installCommand };
  const held = await packagesIn(directory);
  const isWhole = existsSync(join(directory, INSTALLED_NAME)) && recipe.isWhole(held ?? []);
  if (isWhole) return { ...about, status: "present" };
  if (dryRun) return { ...about, status: "planned" };
  try {
    how.notice(`Installing ${counted(requirements.length, "Python package")} into ${directory}`);
    if (!held)
      await makeEnvironment(leastMinorVersion ? await findPython(leastMinorVersion, how) : "python3", directory, how);
    await install(requirements, directory, how);
    return { ...about, status: "installed" };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return {
      ...about,
      status: "failed",
      problem: `${error.message}, then run "harness2 setup ${name} --toolkit-only"`,
    };
  }
}

/** Undefined when there is no working environment, as after an upgrade of the system's Python. */
async function packagesIn(directory: string): Promise<string[] | undefined> {
  const options = { reject: false, extendEnv: false, env: {}, timeout: STEP_LIMIT_MS };
  const { failed, stdout } = await execa(pythonIn(directory), ["-m", "pip", "freeze"], options);
  return failed ? undefined : stdout.split("\n");
}

/** The first that is new enough. A system often keeps a newer Python beside its `python3`. */
async function findPython(least: number, { environment: env }: Downloading): Promise<string> {
  const names = ["python3", ...Array.from({ length: NEWER_PYTHONS }, (_, index) => `python3.${least + index}`)];
  const options = { env, extendEnv: false, reject: false, timeout: STEP_LIMIT_MS };
  for (const name of names) {
    const { failed } = await execa(name, ["-c", `import sys; sys.exit(sys.version_info < (3, ${least}))`], options);
    if (!failed) return name;
  }
  throw refusal("python3", `no Python 3.${least} or later is on PATH; install one`);
}

/** A virtual environment cannot be moved, so it is built in place. */
async function makeEnvironment(python: string, directory: string, how: Downloading): Promise<void> {
  await mkdir(directory, { recursive: true }).catch(refuseFile(directory));
  const names = await readdir(directory).catch(refuseFile(directory));
  if (names.length > 0 && !names.includes("pyvenv.cfg")) {
    throw refusal(directory, `holds files that are no toolkit; name another place in ${TOOLKITS_VARIABLE}`);
  }
  const fix = "install Python 3 with its venv module, such as Debian's python3-venv";
  await runModule(python, ["venv", "--clear", directory], fix, directory, how);
}

/** pip goes on from what an earlier try left. */
async function install(packages: string[], directory: string, how: Downloading): Promise<void> {
  const record = join(directory, INSTALLED_NAME);
  await rm(record, { force: true }).catch(refuseFile(directory));
  // With PYTHONPATH, pip would pass over packages that no agent will see.
  const environment = { ...withNetwork(how.environment, directory), PYTHONPATH: undefined };
  const fix = "check pip's index and the network";
  const pip = (...words: string[]) =>
    runModule(pythonIn(directory), [...PIP, ...words], fix, directory, { ...how, environment });
  await pip("install", "--quiet", "--prefer-binary", ...packages);
  await writeFile(record, `${await pip("freeze")}\n`).catch(refuseFile(record));
}

async function runModule(python: string, words: string[], fix: string, cwd: string, how: Downloading): Promise<string> {
  const { failed, code, stdout, all } = await execa(python, ["-m", ...words], {
    cwd,
    env: how.environment,
    extendEnv: false,
    cancelSignal: how.signal,
    timeout: STEP_LIMIT_MS,
    all: true,
    stdin: "ignore",
    reject: false,
  });
  how.signal.throwIfAborted();
  if (!failed) return stdout;
  const said = code === "ENOENT" ? "python3 is not on PATH" : withoutCredentials(complaintIn(all ?? ""));
  throw refusal(words[0] ?? python, `${oneLine(said, MAX_SAID_CHARS)}; ${fix}`);
}

/** When the index is out of reach, pip names the cause only as it retries, and ends with "no matching distribution". */
function complaintIn(output: string): string {
  const cause = /connection broken by '(.*)/.exec(output) ?? /^ *error:? (?!subprocess-exited)(.*)/im.exec(output);
  return cause?.[1] ?? (output.trim() || "it gave no reason");
}
