import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import { UserError } from "../../base/user-error.ts";
import { oneLine } from "../../base/wording.ts";
import { missingNeeds } from "../toolkit/needs.ts";
import { findBubblewrap, ISOLATION } from "./bubblewrap.ts";
import { fixFor } from "./fixes.ts";
import { sandboxKindOf } from "./open.ts";
import { trace } from "./paths.ts";
import { mountSource, privatePaths } from "./private-paths.ts";
import { readOnlyView, systemPaths } from "./view.ts";
import { whyWrapperFails } from "./wrapper-trial.ts";

const WITHOUT = "pass --sandbox none to run agents with your own access to files and the network";
const NO_BUBBLEWRAP = `the sandbox needs bubblewrap: install that package, as with "sudo apt-get install bubblewrap", or ${WITHOUT}`;
const MAX_LACK_CHARS = 900;

/** The programs that have made a sandbox here. A failure is tried again, since it may have been mended. */
const proven = new Set<string>();

/** What keeps this machine from giving the agent its sandbox, and its stated needs there, for `Agent.missing`. */
export async function missingForSandbox(
  settings: AgentSettings,
  environment: Environment,
  signal?: AbortSignal,
): Promise<string[]> {
  const problems = settings.sandbox === "none" ? [] : await sandboxProblems(settings, environment, signal);
  // What a task's own container holds is the task's business.
  return problems.length > 0 || settings.verifies ? problems : missingNeeds(settings, environment);
}

async function sandboxProblems(
  settings: AgentSettings,
  environment: Environment,
  signal?: AbortSignal,
): Promise<string[]> {
  const isContainer = (await sandboxKindOf(settings, environment)) === "container";
  const lack = await (isContainer ? lackOfContainer(settings, environment, signal) : lackOfBubblewrap(environment));
  return lack ? [lack] : (settings.mounts ?? []).flatMap((mount) => mountProblem(mount, environment) ?? []);
}

/** It also pulls or builds the image, so that no call is paid for before that has worked. */
async function lackOfContainer(
  { sandbox, image, verifies }: AgentSettings,
  environment: Environment,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const [{ findEngine }, images] = await Promise.all([
    import("../container/engine.ts"),
    import("../container/images.ts"),
  ]);
  const isFallback = sandbox === "auto" && !image;
  try {
    const engine = await findEngine(environment);
    if (!verifies) await images.readyImage(engine, images.sourceOf(image ?? images.DEFAULT_IMAGE), signal);
    return undefined;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (signal?.aborted) return "its image was not made, since the work was stopped";
    const lack = oneLine(error.message, MAX_LACK_CHARS);
    if (!isFallback) return lack;
    return process.platform === "linux" ? `${NO_BUBBLEWRAP}. In its place, ${lack}` : `${lack}; or ${WITHOUT}`;
  }
}

async function lackOfBubblewrap(environment: Environment): Promise<string | undefined> {
  if (process.platform !== "linux") return "bubblewrap needs Linux: pass --sandbox auto for a container";
  const bubblewrap = await findBubblewrap(environment);
  if (!bubblewrap) return NO_BUBBLEWRAP;
  if (proven.has(bubblewrap)) return undefined;
  const said = await whyWrapperFails([bubblewrap, ...ISOLATION, ...readOnlyView(systemPaths(), [])]);
  if (said) return `bubblewrap cannot make a sandbox here (${said}): ${fixFor(said)}, or ${WITHOUT}`;
  proven.add(bubblewrap);
  return undefined;
}

function mountProblem(mount: string, environment: Environment): string | undefined {
  const real = trace(mountSource(mount, environment))?.real;
  const listed = `${JSON.stringify(mount)} is listed in mounts but`;
  if (!real) return `${listed} does not exist: create it, or take it off the list`;
  if (real !== "/" && !privatePaths(environment).includes(real)) return undefined;
  return `${listed} is kept from agents: name only the files or folders that the agent needs`;
}
