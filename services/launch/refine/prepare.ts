import type { MethodId } from "../../../events/launch.ts";
import { RefinePins } from "../../../events/refine/events.ts";
import { type AgentName, isFirstVersion, PromptName, REFINE } from "../../../events/refine/terms.ts";
import type { PinnedTask } from "../../../events/task.ts";
import type { BlobWriter } from "../../base/blobs/blobs.ts";
import { type Files, putFiles } from "../../base/blobs/folder.ts";
import { refusal } from "../../base/refusal.ts";
import { checkProtection } from "../../harness/protected/protection.ts";
import { loadPrompts } from "../../roles/prompts/load.ts";
import { sourceOf } from "../../tasks/sources.ts";
import type { TaskSource } from "../../tasks/task-source.ts";
import { ownHarness } from "../own-harness.ts";
import { openProject, type PinnedProject, type Project, pinPrompts, taskSwitches, type Writers } from "../project.ts";
import { checkRunName, defaultRunName } from "../run-name.ts";
import type { Location } from "../settings/location.ts";
import type { Settings } from "../settings/settings.ts";
import { checkAblation, switchesFor } from "./ablation.ts";
import { editRulePins, editSwitches } from "./edit-rules.ts";
import { solverProfile } from "./solver-profile.ts";

export interface Pinned {
  pins: RefinePins;
  tasks: PinnedTask[];
}

export interface PreparedLaunch extends Omit<Project<AgentName>, "pin"> {
  run: string;
  harness: Files;
  /** Stores all that the launch reads, but for the tasks in `stored`. The digests depend on content alone. */
  pin(writers: Writers, method?: MethodId, stored?: PinnedTask[]): Promise<Pinned>;
  pinWithoutTasks(blobs: BlobWriter): Promise<RefinePins>;
}

/** Makes every check that needs no server and no model, so that bad input is refused before any spend. */
export async function prepareLaunch(
  location: Location,
  settings: Settings,
  source: TaskSource = sourceOf(settings, location.environment),
  notice?: (line: string) => void,
): Promise<PreparedLaunch> {
  checkAblation(settings);
  const run = checkRunName(location.run ?? defaultRunName(source.name, settings));
  const project = await openProject(location, settings, source, settings.agents, notice);
  const harness = await (settings.harness
    ? ownHarness(settings.harness, { location, settings, source }, notice)
    : source.defaultHarness());
  checkProtection(harness, settings.protect);
  const switches = { ...switchesFor(settings.ablate), ...editSwitches(settings, harness), ...taskSwitches(settings) };
  const names = PromptName.options.filter((name) => name !== "triage" || settings.thrifty);
  const prompts = await loadPrompts(names, settings.prompts, undefined, switches);

  async function pinned({ pins, tasks, blobs }: PinnedProject, method: MethodId): Promise<Pinned> {
    const isFirst = isFirstVersion(method);
    const newerFlag =
      settings.ablate.length > 0 ? "--ablate" : settings.thrifty ? "--thrifty" : settings.general && "--general";
    if (isFirst && newerFlag) {
      throw refusal(
        newerFlag,
        `run "${run}" keeps version 1 of the method, which has none; start another with --run NAME`,
      );
    }
    const templates = isFirst ? await loadPrompts(names, settings.prompts, method.version) : prompts;
    const own = {
      method,
      ...methodPins(settings),
      ...editRulePins(settings),
      ...(!isFirst && { solver: solverProfile(settings.agents.solver, harness, settings.components) }),
      rules: source.rules,
      harness: await putFiles(blobs, harness),
      prompts: await pinPrompts(blobs, templates),
    };
    return { pins: RefinePins.parse({ ...pins, ...own }), tasks };
  }

  return {
    ...project,
    run,
    harness,
    pin: async (writers, method = REFINE, stored = []) =>
      pinned(await project.pin(writers, project.stream, stored), method),
    pinWithoutTasks: async (blobs) => (await pinned(await project.pin({ blobs, grading: blobs }, []), REFINE)).pins,
  };
}

function methodPins({ k, modes, control, pool, ablate, thrifty, seed, library }: Settings) {
  return {
    k,
    modes,
    control,
    pool,
    seed: seed ?? null,
    ...(ablate.length > 0 && { ablate }),
    ...(thrifty && { thrifty: { audits: true } }),
    library: library !== false && !ablate.includes("library"),
    libraryName: typeof library === "string" ? library : null,
  };
}
