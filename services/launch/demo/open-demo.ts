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

/** A project within the demo's, so that the latest run of the outer one stays that which the viewer shows. */
const LEARN_FOLDER = "learn";

export interface Demo {
  configFile: string;
  learnConfigFile: string;
  environment: Environment;
  close(): Promise<void>;
}

/** Lays out the demo's project, and serves its stand-in until `close`. */
export async function openDemo(directory: string, outer: Environment): Promise<Demo> {
  await copyProject(directory);
  const [configFile, learnConfigFile] = [join(directory, CONFIG_NAME), join(directory, LEARN_FOLDER, CONFIG_NAME)];
  const environment = { ...outer, HARNESS2_SOLVER_MODEL: "", HARNESS2_IMPROVER_MODEL: "" };
  const standIn = await serveStandIn();
  async function close(): Promise<void> {
    standIn.close();
    for (const config of [configFile, learnConfigFile]) await pointAt(CLOSED_URL, config);
  }
  try {
    for (const config of [configFile, learnConfigFile]) {
      await pointAt(standIn.baseUrl, config);
      const { agents } = await loadSettings(await locate({ config }, directory, environment), {}, directory);
      if (Object.values(agents).some(({ baseUrl }) => baseUrl !== standIn.baseUrl))
        throw refusal(config, 'names an agent other than the stand-in; use "harness2 run", or delete this file');
    }
    return { configFile, learnConfigFile, environment, close };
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
