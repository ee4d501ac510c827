import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { setUpToolkit, type ToolkitSetup } from "../agents/toolkit/install.ts";
import { recipeOf } from "../agents/toolkit/toolkits.ts";
import { workBuddyRecipe } from "../agents/toolkit/workbuddy.ts";
import { parseOrRefuse, text, toggle } from "../base/parsing/fields.ts";
import { refusal } from "../base/refusal.ts";
import { UserError } from "../base/user-error.ts";
import { benchName, parseFlags } from "../launch/settings/run-options.ts";
import { loadTaskSettings } from "../launch/settings/settings.ts";
import { setUp, type TasksSetup } from "../tasks/setup/set-up.ts";
import type { Session } from "./session.ts";

const SetupFlags = z
  .object({
    tasks: text,
    subset: text,
    from: text,
    verifierFrom: text,
    revision: text,
    dryRun: toggle,
    toolkit: toggle,
    toolkitOnly: toggle,
  })
  .partial();
export type SetupOptions = z.input<typeof SetupFlags> & { signal?: AbortSignal };

export interface Setup extends TasksSetup {
  /** Null when it was not asked for. */
  toolkit: ToolkitSetup | null;
}

export async function setup(session: Session, name: string, options: SetupOptions): Promise<Setup> {
  const { location, cwd, notice } = session;
  const bench = parseOrRefuse(benchName, name, () => "setup");
  const {
    tasks,
    subset: named,
    from,
    verifierFrom,
    toolkit: wantsToolkit = true,
    toolkitOnly,
    ...flags
  } = parseFlags(SetupFlags, options);
  if (toolkitOnly && !wantsToolkit) throw refusal("--toolkit-only", "leaves nothing to do with --no-toolkit; keep one");
  if (verifierFrom && bench !== "wb") throw refusal("--verifier-from", "is for wb alone; remove it");
  const { tasks: directory, subset } = await loadTaskSettings(location, { bench, tasks, subset: named }, cwd);
  const placeOf = (address?: string) =>
    address && existsSync(resolve(cwd, address)) ? resolve(cwd, address) : address;
  const how = { environment: location.environment, signal: options.signal ?? new AbortController().signal, notice };
  const fetched = await setUp({ ...flags, ...how, bench, subset, directory, from: placeOf(from), skip: toolkitOnly });
  const recipe = bench === "wb" ? workBuddyRecipe(placeOf(verifierFrom)) : recipeOf(bench);
  const toolkit = wantsToolkit ? await setUpToolkit(recipe, flags.dryRun ?? false, how) : null;
  if (toolkit?.problem) {
    // The tasks are of use without it, so it fails only a setup that has nothing else to show.
    if (toolkitOnly) throw new UserError(toolkit.problem);
    session.warn(`The toolkit is not installed: ${toolkit.problem}`);
  }
  return { ...fetched, toolkit };
}
