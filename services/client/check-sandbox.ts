import type { AgentSettings } from "../../events/agent.ts";
import { FolderLender } from "../agents/attempt-folders.ts";
import { findEngine } from "../agents/container/engine.ts";
import { DEFAULT_IMAGE } from "../agents/container/images.ts";
import { TaskSandbox } from "../agents/container/task-sandbox.ts";
import { whyUncapped } from "../agents/sandbox/caps.ts";
import { sandboxKindOf } from "../agents/sandbox/open.ts";
import { MemoryBlobs } from "../base/blobs/memory-blobs.ts";
import type { Environment } from "../base/environment.ts";
import { messageOf, UserError } from "../base/user-error.ts";
import type { Project } from "../launch/project.ts";
import { imageOf } from "../roles/solver/container-job.ts";
import { pinContainer } from "../tasks/pin-container.ts";
import { type Finding, finding } from "./finding.ts";
import type { Session } from "./session.ts";

/** Where an agent's processes run, as the end of a sentence. */
export async function confinementText(settings: AgentSettings, environment: Environment): Promise<string> {
  const kind = await sandboxKindOf(settings, environment);
  const { image = DEFAULT_IMAGE, caps, verifies } = settings;
  if (kind === "none") return "with no sandbox";
  if (kind === "container") {
    const source = verifies ? "each task's own image" : "name" in image ? image.name : image.dockerfile;
    return `in a ${(await findEngine(environment)).name} container from ${source}`;
  }
  const fault = caps && (await whyUncapped());
  if (!fault) return caps ? "in a sandbox, with its caps" : "in a sandbox";
  return `in a sandbox without its caps, since this system gives no control group (${fault}); a container has them`;
}

/** Builds and starts the first task's container. Building all could take hours, and the oracle does that. */
export async function checkTaskContainer(
  session: Session,
  { source, stream: [task], agents: { solver } }: Omit<Project<"solver">, "pin">,
): Promise<Finding[]> {
  const { container } = task ? await source.read(task) : {};
  if (!task || !container) return [];
  const { environment } = session.location;
  const [blobs, lender] = [new MemoryBlobs(), new FolderLender()];
  const look = () =>
    lender.lend(async (folders) => {
      const pinned = await pinContainer(blobs, container);
      const site = { settings: solver, folders, environment, signal: new AbortController().signal };
      const sandbox = await TaskSandbox.open(site, pinned, imageOf(pinned, blobs), []).catch((error) => {
        throw new UserError(`${task.id}: ${messageOf(error)}`);
      });
      await sandbox.close();
      return `that of ${task.id} starts; "harness2 eval --solver oracle --repeats 1" tries every task, with no model`;
    });
  return [await finding("container", () => look().finally(() => lender.close()))];
}
