import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { connect } from "../../services/client/index.ts";
import { scratch } from "../support/scratch.ts";

export const RUN = "released";
export const FOLDER = resolve("tests/release/format-1");
export const ARCHIVE = join(FOLDER, "run.tar.gz");
export const EXPECTED = join(FOLDER, "expected.json");
export const ARCHIVES = [ARCHIVE];

/** A worker's id starts with its host's name. */
export const NEUTRAL_HOST = `data:text/javascript,import os from "node:os"; import module from "node:module";
  os.hostname = () => "example"; module.syncBuiltinESMExports();`;

/** A copy of the project that the archive's run was launched from. */
export function releasedProject() {
  const directory = scratch("released");
  cpSync(join(FOLDER, "project"), directory, { recursive: true });
  const { PATH, HARNESS2_NATS_SERVER } = process.env;
  const environment = (mishaps: string) => ({ PATH, HARNESS2_NATS_SERVER, MISHAPS: mishaps });
  return {
    directory,
    results: join(directory, "runs", RUN),
    environment,
    connect: (mishaps = "none") => connect({ cwd: directory, run: RUN, environment: environment(mishaps) }),
  };
}
