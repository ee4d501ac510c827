import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parse } from "dotenv";
import { TOOLKITS_VARIABLE } from "../../agents/toolkit/toolkits.ts";
import { type Environment, variable } from "../../base/environment.ts";
import { AUTHORITIES_VARIABLE } from "../../base/network/authorities.ts";
import { PROXY_VARIABLES } from "../../base/network/proxies.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { refusal } from "../../base/refusal.ts";
import type { Listen, SignIn } from "../../store/server-options.ts";

export const CONFIG_NAME = "harness2.yaml";
export const MAX_DOTENV_BYTES = 1024 * 1024;
const MAX_REPLICAS = 5;
const PATHS_READ_LATER = [AUTHORITIES_VARIABLE, TOOLKITS_VARIABLE];

/** Where a project keeps things. Every path is absolute. */
export interface Location {
  projectDirectory: string;
  configFile: string | undefined;
  home: string;
  runsDirectory: string;
  natsUrl: string | undefined;
  signIn: SignIn;
  listen: Listen | undefined;
  replicas: number | undefined;
  serverBinary: string | undefined;
  run: string | undefined;
  /** The real environment over the project's `.env`. */
  environment: Environment;
}

export interface LocationOptions {
  config?: string;
  home?: string;
  nats?: string;
  credentials?: string;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  /** HOST:PORT */
  listen?: string;
  listenCert?: string;
  listenKey?: string;
  run?: string;
}

/** The project's folder, and the environment with its `.env` beneath. */
export async function findProject(options: LocationOptions, cwd: string, environment: Environment) {
  const configFile = options.config === undefined ? findConfig(cwd) : namedConfig(resolve(cwd, options.config));
  const projectDirectory = configFile === undefined ? resolve(cwd) : dirname(configFile);
  const real = Object.fromEntries(Object.entries(environment).filter(([, value]) => value !== undefined));
  const written = Object.entries(await readDotenv(join(projectDirectory, ".env"))).filter(
    // A proxy has two spellings, and the environment's wins over either in the file.
    ([name]) => !(PROXY_VARIABLES.includes(name) && (real[name.toLowerCase()] || real[name.toUpperCase()])),
  );
  const merged: Environment = { ...Object.fromEntries(written), ...real };
  for (const name of PATHS_READ_LATER) {
    const path = variable(merged, name);
    if (path) merged[name] = resolve(name in real ? cwd : projectDirectory, path);
  }
  return { configFile, projectDirectory, environment: merged };
}

/** Never opens the settings file, so that a run can be watched and stopped while its settings are broken. */
export async function locate(options: LocationOptions, cwd: string, environment: Environment): Promise<Location> {
  const { configFile, projectDirectory, environment: merged } = await findProject(options, cwd, environment);
  const pathIn = (name: string) => {
    const value = variable(merged, name);
    return value && resolve(environment[name] === undefined ? projectDirectory : cwd, value);
  };
  const flagged = (path: string | undefined) => (path ? resolve(cwd, path) : undefined);
  const caFile = flagged(options.tlsCa) ?? pathIn("HARNESS2_NATS_TLS_CA");
  const [certFile, keyFile] = [options.listenCert, options.listenKey].map(flagged);
  if (!options.listen && (certFile || keyFile))
    throw refusal("--listen-cert", "needs a listener; add --listen HOST:PORT");
  return {
    projectDirectory,
    configFile,
    home: options.home ? resolve(cwd, options.home) : (pathIn("HARNESS2_HOME") ?? join(projectDirectory, ".harness2")),
    runsDirectory: pathIn("HARNESS2_RUNS_DIR") ?? join(projectDirectory, "runs"),
    natsUrl: options.nats || variable(merged, "HARNESS2_NATS_URL"),
    signIn: {
      credentialsFile: flagged(options.credentials) ?? pathIn("HARNESS2_NATS_CREDENTIALS"),
      user: variable(merged, "HARNESS2_NATS_USER"),
      password: variable(merged, "HARNESS2_NATS_PASSWORD"),
      token: variable(merged, "HARNESS2_NATS_TOKEN"),
      caFile,
      certFile: flagged(options.tlsCert) ?? pathIn("HARNESS2_NATS_TLS_CERT"),
      keyFile: flagged(options.tlsKey) ?? pathIn("HARNESS2_NATS_TLS_KEY"),
    },
    listen: options.listen ? { address: options.listen.trim(), certFile, keyFile, caFile } : undefined,
    replicas: replicasIn(merged),
    serverBinary: pathIn("HARNESS2_NATS_SERVER"),
    run: options.run?.normalize(),
    environment: merged,
  };
}

function replicasIn(environment: Environment): number | undefined {
  const text = variable(environment, "HARNESS2_REPLICAS");
  if (text === undefined) return undefined;
  if (/^[1-9]$/.test(text) && Number(text) <= MAX_REPLICAS) return Number(text);
  throw refusal("HARNESS2_REPLICAS", `is not a number of copies; set it to 1 to ${MAX_REPLICAS}, or unset it`);
}

function findConfig(directory: string): string | undefined {
  const [found, second] = [CONFIG_NAME, "harness2.yml"].map((name) => resolve(directory, name)).filter(existsSync);
  if (second) throw refusal(directory, `holds both ${CONFIG_NAME} and harness2.yml; remove one, or pass --config`);
  return found;
}

function namedConfig(path: string): string {
  if (existsSync(path) && !statSync(path).isDirectory()) return path;
  throw refusal("--config", `there is no file ${path}; name a settings file, or write one with "harness2 init"`);
}

async function readDotenv(path: string): Promise<Environment> {
  // Python users often have a virtual environment named .env.
  if (!existsSync(path) || statSync(path).isDirectory()) return {};
  return parse(textOfFile(path, MAX_DOTENV_BYTES));
}
