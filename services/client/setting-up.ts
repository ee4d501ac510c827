import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { parseOrRefuse, text, toggle } from "../base/parsing/fields.ts";
import { benchName, parseFlags } from "../launch/settings/run-options.ts";
import { loadTaskSettings } from "../launch/settings/settings.ts";
import { type Setup, setUp } from "../tasks/setup/set-up.ts";
import type { Session } from "./session.ts";

const SetupFlags = z.object({ tasks: text, from: text, revision: text, dryRun: toggle }).partial();
export type SetupOptions = z.input<typeof SetupFlags> & { signal?: AbortSignal };

export async function setup({ location, cwd, notice }: Session, name: string, options: SetupOptions): Promise<Setup> {
  const bench = parseOrRefuse(benchName, name, () => "setup");
  const { tasks, from, ...flags } = parseFlags(SetupFlags, options);
  const { tasks: directory } = await loadTaskSettings(location, { bench, tasks }, cwd);
  const local = from && resolve(cwd, from);
  return setUp({
    ...flags,
    bench,
    directory,
    from: local && existsSync(local) ? local : from,
    environment: location.environment,
    signal: options.signal ?? new AbortController().signal,
    notice,
  });
}
