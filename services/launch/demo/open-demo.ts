import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../../base/environment.ts";
import { refusal, refuseFile } from "../../base/refusal.ts";
import { CONFIG_NAME, locate } from "../settings/location.ts";
import { loadSettings } from "../settings/settings.ts";
import { copyProject } from "./copy-project.ts";
import { serveStandIn } from "./stand-in/server.ts";

/** Only the address that follows the stand-in's name, so that a user's own server is never replaced. */
const STAND_IN_URL = /(?<=\/rule-based-stand-in\s+baseUrl: )\S+/;
/** Left in the settings between runs, since another program may take the port. */
const CLOSED_URL = "http://127.0.0.1:0/v1";

export interface Demo {
  configFile: string;
  environment: Environment;
  close(): Promise<void>;
}

/** Lays out the demo's project, and serves its stand-in until `close`. */
export async function openDemo(directory: string, outer: Environment): Promise<Demo> {
  await copyProject(directory);
  const configFile = join(directory, CONFIG_NAME);
  const environment = { ...outer, HARNESS2_SOLVER_MODEL: "", HARNESS2_IMPROVER_MODEL: "" };
  const standIn = await serveStandIn();
  async function close(): Promise<void> {
    standIn.close();
    await pointAt(CLOSED_URL, configFile);
  }
  try {
    await pointAt(standIn.baseUrl, configFile);
    const { agents } = await loadSettings(await locate({ config: configFile }, directory, environment), {}, directory);
    if (Object.values(agents).every(({ baseUrl }) => baseUrl === standIn.baseUrl)) {
      return { configFile, environment, close };
    }
    throw refusal(configFile, 'names an agent other than the stand-in; use "harness2 run", or delete this file');
  } catch (error) {
    await close();
    throw error;
  }
}

async function pointAt(url: string, configFile: string): Promise<void> {
  await readFile(configFile, "utf8")
    .then((text) => writeFile(configFile, text.replace(STAND_IN_URL, url)))
    .catch(refuseFile(configFile));
}
