import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { fraction, seed } from "../base/parsing/fields.ts";
import { refusal, refuseFile } from "../base/refusal.ts";
import { parseFlags, type RunOptions } from "../launch/settings/run-options.ts";
import { loadTaskSettings } from "../launch/settings/settings.ts";
import { makeSplit, type Split } from "../tasks/make-split.ts";
import { sourceOf } from "../tasks/sources.ts";
import type { Session } from "./session.ts";

const SplitFlags = z.object({ seed: seed.default(42), trainFraction: fraction.default(0.5) });
export type SplitOptions = Pick<RunOptions, "tasks" | "bench" | "subset" | "twoLevel"> & z.input<typeof SplitFlags>;

export async function split(session: Session, path: string, options: SplitOptions): Promise<Split & { file: string }> {
  const { seed, trainFraction } = parseFlags(SplitFlags, options);
  const { location, cwd } = session;
  const source = session.source ?? sourceOf(await loadTaskSettings(location, options, cwd), location.environment);
  const made = await makeSplit(source, seed, trainFraction);
  for (const line of (await source.notices?.()) ?? []) session.notice(line);
  const file = resolve(cwd, path);
  await mkdir(dirname(file), { recursive: true }).catch(refuseFile(dirname(file)));
  await writeFile(file, `${JSON.stringify(made, null, 2)}\n`, { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "EEXIST") throw refusal(file, "exists, and a split is never overwritten; name another file");
    return refuseFile(file)(error);
  });
  return { file, ...made };
}
