import { mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { agentFor } from "../../../events/launch.ts";
import { RelativePath } from "../../../events/relative-path.ts";
import { type BlobReader, DamagedBlobError } from "../../base/blobs/blobs.ts";
import { expecting } from "../../base/failures.ts";
import { refusal, refuseFile } from "../../base/refusal.ts";
import { pinsOfLaunch, type RunRecord } from "../../projections/run-record.ts";
import type { Attempt } from "./attempts.ts";
import { atifText } from "./format.ts";
import { atifPath, atifTrajectory } from "./trajectory.ts";

export interface TrajectoryExport {
  run: string;
  folder: string;
  /** Paths are from the folder. */
  trajectories: { path: string; task: string; call: string; role: string }[];
  /** Attempts that have no file. */
  leftOut: { path: string; reason: string }[];
}

/** A file of an earlier export could be taken for one of this run's. */
export async function checkIsUnused(folder: string): Promise<void> {
  const names = await readdir(folder).catch(expecting("ENOENT")).catch(refuseFile(folder));
  if (names?.length) throw refusal(folder, "is not empty; name a new folder");
}

/** A lost blob costs only its own attempt. */
export async function writeAtif(
  { record, blobs }: { record: RunRecord; blobs: BlobReader },
  attempts: Attempt[],
  folder: string,
): Promise<TrajectoryExport> {
  const written: TrajectoryExport = { run: record.name, folder, trajectories: [], leftOut: [] };
  await mkdir(folder, { recursive: true }).catch(refuseFile(folder));
  for (const attempt of attempts) {
    const { task, call, role } = attempt;
    const [path, pins] = [atifPath(attempt), pinsOfLaunch(record, attempt.launch)];
    // The run is live, and this launch began after it was read.
    if (!pins) continue;
    const leaveOut = (reason: string) => void written.leftOut.push({ path, reason });
    if (attempt.isCondemned) leaveOut("a later launch found that it is damaged or shows grading text");
    else if (!RelativePath.safeParse(path).success) leaveOut("its task or call has a name that is no path");
    else {
      const trajectory = await atifTrajectory(blobs, record.name, attempt, agentFor(pins, role)).catch((error) => {
        if (!(error instanceof DamagedBlobError)) throw error;
        return leaveOut(`blob ${error.digest} is missing or damaged`);
      });
      if (!trajectory) continue;
      const file = join(folder, path);
      await mkdir(dirname(file), { recursive: true }).catch(refuseFile(file));
      await writeFile(file, atifText(trajectory), { flag: "wx" }).catch(refuseFile(file));
      written.trajectories.push({ path, task, call, role });
    }
  }
  return written;
}
