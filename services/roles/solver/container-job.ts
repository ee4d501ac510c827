// A rollout in a task's own container. The verifier needs what the agent left running and stored there, so it is part of it.

import { join } from "node:path";
import { Solution, type TaskContainer, Verifier } from "../../../events/container.ts";
import { SOLUTION_FOLDER } from "../../agents/command/stand-ins.ts";
import type { ImageSource } from "../../agents/container/images.ts";
import { TaskSandbox } from "../../agents/container/task-sandbox.ts";
import { type Blobs, getValue } from "../../base/blobs/blobs.ts";
import { writeFolder } from "../../base/blobs/folder.ts";
import { maskedBlobs } from "../../base/secrets/masked-blobs.ts";
import { Secrets } from "../../base/secrets/secrets.ts";
import type { AttemptSite, Job } from "../job.ts";
import { type Snapshot, snapshotOf, takeOutput } from "./container-output.ts";
import { collectOutput } from "./deliverables.ts";
import { rolloutOf } from "./rollout.ts";
import { writeScripts } from "./verifier/script.ts";
import { verify } from "./verifier/verify.ts";

/** Harbor's tasks expect these. */
const LOG_FOLDERS = ["/logs/agent", "/logs/artifacts", "/logs/verifier"];

export function imageOf({ image }: TaskContainer, grading: Blobs): ImageSource {
  if ("name" in image) return image;
  const write = (folder: string) => writeFolder(grading, image.context, folder);
  return { digest: image.context, dockerfile: "Dockerfile", seconds: image.buildSeconds, write };
}

/** `plain` is the solver's job in all else. */
export function inContainer(plain: Job, task: TaskContainer, grading: Blobs): Job {
  let opened: { site: AttemptSite; sandbox: TaskSandbox; before: Snapshot; verifier: Verifier } | undefined;

  async function openSandbox(site: AttemptSite, programs: string[]): Promise<TaskSandbox> {
    const verifier = await getValue(grading, Verifier, task.verifier);
    const solution = task.solution === undefined ? undefined : await getValue(grading, Solution, task.solution);
    const variables = { ...task.variables, ...solution?.variables };
    const sandbox = await TaskSandbox.open(site, { ...task, variables }, imageOf(task, grading), programs);
    const { container } = sandbox;
    try {
      await Promise.all(LOG_FOLDERS.map((path) => container.link.ask("makeFolder", { path, isShared: true })));
      if (solution)
        await container.putFolder(SOLUTION_FOLDER, (folder) =>
          writeScripts(grading, solution.files, folder, "solve.sh"),
        );
      opened = { site, sandbox, verifier, before: await snapshotOf(sandbox) };
      return sandbox;
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }

  const conclude: Job["conclude"] = async (aftermath) => {
    const { ending, blobs, trajectory } = aftermath;
    if (ending.kind === "failed" || !opened) return plain.conclude(aftermath);
    const { site, sandbox, before, verifier } = opened;
    await sandbox.dismissAgent();
    const output = join(site.folders.root, "output");
    const leftOut = await takeOutput(sandbox, task, before, output);
    const secrets = new Secrets(site.environment, [site.settings.apiKeyEnv, ...task.env, ...verifier.env]);
    const inspection = { site, sandbox, verifier, grading, folder: join(site.folders.root, "verifier") };
    const [collected, verification] = await Promise.all([
      collectOutput(blobs, output, leftOut),
      verify(inspection, maskedBlobs(grading, secrets)),
    ]);
    if (sandbox.displaced.length > 0) {
      const text = `The task has files of its own at these paths, so the harness's were not put there:\n${sandbox.displaced.join("\n")}`;
      await trajectory.record({ type: "note", text });
    }
    // Its work may be a change of state alone, and its reward stands.
    if (trajectory.isEmpty) await trajectory.record({ type: "note", text: "The solver printed nothing." });
    return { ...(await rolloutOf(collected, aftermath)), verification };
  };

  return { ...plain, openSandbox, conclude };
}
