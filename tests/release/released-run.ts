import { cpSync, readFileSync } from "node:fs";
import { homedir, hostname, tmpdir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { connect } from "../../services/client/index.ts";
import { scratch } from "../support/scratch.ts";
import { STORED_RUNS } from "./released-methods.ts";

export const RUN = "released";
export const FOLDER = resolve("tests/release/format-1");
export const ARCHIVE = join(FOLDER, "run.tar.gz");
export const EXPECTED = join(FOLDER, "expected.json");
export const ARCHIVES = [ARCHIVE, ...STORED_RUNS.map(({ archive }) => archive)];

/** A worker's id starts with its host's name. */
export const NEUTRAL_HOST = `data:text/javascript,import os from "node:os"; import module from "node:module";
  os.hostname = () => "example"; module.syncBuiltinESMExports();`;

/** A copy of the project that the archive's run was launched from. */
export function releasedProject(folder = FOLDER, run = RUN) {
  const directory = scratch("released");
  cpSync(join(folder, "project"), directory, { recursive: true });
  const { PATH, HARNESS2_NATS_SERVER } = process.env;
  const environment = (mishaps: string) => ({ PATH, HARNESS2_NATS_SERVER, MISHAPS: mishaps });
  return {
    directory,
    results: join(directory, "runs", run),
    environment,
    connect: (mishaps = "none") => connect({ cwd: directory, run, environment: environment(mishaps) }),
  };
}

/** What a file that is about to be committed tells of the machine that made it. */
export function tracesOfMachine(file: string): string[] {
  const stored = file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file);
  const paths = [`${tmpdir()}/`, `${homedir()}/`, process.cwd(), process.execPath];
  return [hostname(), userInfo().username, ...paths].filter((text) => stored.includes(text));
}
