import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { refusal } from "../base/refusal.ts";
import { locate } from "../launch/settings/location.ts";
import { isRemote } from "../store/address.ts";
import type { GlobalFlags } from "./invocation.ts";

/**
 * True with no settings file and no store, found or named. That is likely the wrong folder, so nothing should be
 * created in it.
 */
export async function isBareFolder(global: GlobalFlags): Promise<boolean> {
  const location = await locate(global, process.cwd(), process.env);
  const { configFile, home, projectDirectory } = location;
  const isNamed = global.home !== undefined || dirname(home) !== projectDirectory || isRemote(location);
  return configFile === undefined && !isNamed && !existsSync(home);
}

/** For commands that wait for a run, and would make a store to wait in. */
export async function refuseBareFolder(global: GlobalFlags): Promise<void> {
  if (!(await isBareFolder(global))) return;
  throw refusal(process.cwd(), "holds no settings and no run; go to a project's folder, or pass --config or --home");
}
