import { realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { layoutTargetOf } from "../agents/acp/known-agents.ts";
import type { Files } from "../base/blobs/folder.ts";
import { ifMissing } from "../base/failures.ts";
import { refuseFile } from "../base/refusal.ts";
import { loadBaseHarness } from "../harness/base-harness.ts";
import type { TaskSource } from "../tasks/task-source.ts";
import type { Location } from "./settings/location.ts";
import type { Settings } from "./settings/settings.ts";

interface Launching {
  location: Location;
  settings: Settings;
  source: TaskSource;
}

/**
 * The harness in a folder, as this launch's solver loads it. The launch's tasks and results are no part of it, nor
 * are their copies where `folder` is another commit's copy of `copyOf`.
 */
export async function ownHarness(
  folder: string,
  { location, settings, source }: Launching,
  notice?: (line: string) => void,
  copyOf = folder,
): Promise<Files> {
  const real = async (path: string) => (await realpath(path).catch(ifMissing).catch(refuseFile(path))) ?? path;
  const [from, to] = [await real(copyOf), await real(folder)];
  const moved = (path: string) => join(to, relative(from, path));
  const own = await Promise.all([settings.tasks, location.home, location.runsDirectory].map(real));
  return loadBaseHarness(folder, source.rules, {
    solver: settings.layout ?? layoutTargetOf(settings.agents.solver),
    inRepository: settings.repo !== undefined,
    grading: [...((await source.grading?.()) ?? [])].map(moved),
    passedOver: own.map(moved),
    notice,
  });
}
