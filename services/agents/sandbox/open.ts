import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import { startUnconfined } from "../process/unconfined.ts";
import { findBubblewrap, startInBubblewrap } from "./bubblewrap.ts";
import type { CallSite, Sandbox } from "./sandbox.ts";

export type SandboxKind = Exclude<AgentSettings["sandbox"], "auto">;

/** `auto` is bubblewrap, and a container where there is an image to run or no bubblewrap. */
export async function sandboxKindOf(
  { sandbox, image }: Pick<AgentSettings, "sandbox" | "image">,
  environment: Environment,
): Promise<SandboxKind> {
  if (sandbox !== "auto") return sandbox;
  return !image && process.platform === "linux" && (await findBubblewrap(environment)) ? "bubblewrap" : "container";
}

/** `programs` are those of the worker that a container must be lent. */
export async function openSandbox(site: CallSite, programs: string[] = []): Promise<Sandbox> {
  const kind = await sandboxKindOf(site.settings, site.environment);
  if (kind === "container") return (await import("../container/container-sandbox.ts")).containerSandbox(site, programs);
  const start = kind === "none" ? startUnconfined : startInBubblewrap;
  return { workdir: site.folders.workspace, node: process.execPath, start, close: async () => {} };
}
