import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parse } from "dotenv";
import type { Environment } from "../agents/agent.ts";
import { refusal } from "./refusal.ts";
import { readTextFile } from "./text-file.ts";

export const CONFIG_NAME = "harness2.yaml";
const MAX_DOTENV_BYTES = 1024 * 1024;

/** Where a project keeps things. Every path is absolute. */
export interface Location {
  projectDirectory: string;
  configFile: string | undefined;
  home: string;
  runsDirectory: string;
  natsUrl: string | undefined;
  serverBinary: string | undefined;
  run: string | undefined;
  /** The real environment over the project's `.env`. */
  environment: Environment;
}

export interface LocationOptions {
  config?: string;
  home?: string;
  nats?: string;
  run?: string;
}

/** Never opens the settings file, so that a run can be watched and stopped while its settings are broken. */
export async function locate(options: LocationOptions, cwd: string, environment: Environment): Promise<Location> {
  const configFile = options.config === undefined ? findConfig(cwd) : namedConfig(resolve(cwd, options.config));
  const projectDirectory = configFile === undefined ? resolve(cwd) : dirname(configFile);
  const real = Object.fromEntries(Object.entries(environment).filter(([, value]) => value !== undefined));
  const merged = { ...(await readDotenv(join(projectDirectory, ".env"))), ...real };
  const pathIn = (name: string) => {
    const value = variable(merged, name);
    return value && resolve(name in real ? cwd : projectDirectory, value);
  };
  return {
    projectDirectory,
    configFile,
    home: options.home ? resolve(cwd, options.home) : (pathIn("HARNESS2_HOME") ?? join(projectDirectory, ".harness2")),
    runsDirectory: pathIn("HARNESS2_RUNS_DIR") ?? join(projectDirectory, "runs"),
    natsUrl: options.nats || variable(merged, "HARNESS2_NATS_URL"),
    serverBinary: pathIn("HARNESS2_NATS_SERVER"),
    run: options.run?.normalize(),
    environment: merged,
  };
}

/** A blank variable counts as unset. */
export function variable(environment: Environment, name: string): string | undefined {
  return environment[name]?.trim() || undefined;
}

export function findConfig(directory: string): string | undefined {
  const [found, second] = [CONFIG_NAME, "harness2.yml"].map((name) => resolve(directory, name)).filter(existsSync);
  if (second) throw refusal(directory, `holds both ${CONFIG_NAME} and harness2.yml; remove one, or pass --config`);
  return found;
}

function namedConfig(path: string): string {
  if (existsSync(path) && !statSync(path).isDirectory()) return path;
  throw refusal("--config", `there is no file ${path}; name a settings file, or write one with "harness2 init"`);
}

async function readDotenv(path: string): Promise<Environment> {
  // A folder of this name is a Python environment.
  if (!existsSync(path) || statSync(path).isDirectory()) return {};
  return parse(await readTextFile(path, MAX_DOTENV_BYTES));
}
