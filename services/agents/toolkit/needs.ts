// What an agent can use is found out where it will work: the worker's own PATH and Python say nothing of the sandbox.
import { dirname } from "node:path";
import type { AgentSettings, Needs } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import { messageOf, UserError } from "../../base/user-error.ts";
import { oneLine, someOf } from "../../base/wording.ts";
import { findProgram } from "../process/environment.ts";
import { trialRun } from "../process/trial.ts";
import { modulesOf, systemInstallCommand, TOOLKITS, toolkitFolder } from "./toolkits.ts";

const MAX_NAMES_SHOWN = 6;

/** Each prints those of its arguments that it finds. Finding a module does not run it. */
const FIND_PROGRAMS = 'for name; do if command -v -- "$name" >/dev/null; then printf "%s\\n" "$name"; fi; done';
const FIND_MODULES = `
import sys
from importlib.util import find_spec
for name in sys.argv[1:]:
    try:
        if find_spec(name): print(name)
    except ImportError: pass`;
const IN_PYTHON = 'if command -v python3 >/dev/null; then python3 -c "$@"; fi';

/** Those of the needs that the agent's processes do not find. */
export async function unmetNeeds(
  { programs = [], python = [] }: Needs,
  settings: AgentSettings,
  environment: Environment,
): Promise<Required<Needs>> {
  async function notFound(names: string[], script: string, ...words: string[]): Promise<string[]> {
    if (names.length === 0) return [];
    const printed = await trialRun(["/bin/sh", "-c", script, "sh", ...words, ...names], settings, environment).catch(
      (error: unknown) => {
        throw new UserError(
          `cannot look for ${someOf(names, MAX_NAMES_SHOWN)} (${oneLine(messageOf(error))}): mend that`,
        );
      },
    );
    return names.filter((name) => !printed.split("\n").includes(name));
  }
  const unmet = await Promise.all([notFound(programs, FIND_PROGRAMS), notFound(python, IN_PYTHON, FIND_MODULES)]);
  return { programs: unmet[0], python: unmet[1] };
}

/** The needs that the settings state and this machine does not meet, one line each with the fix. */
export async function missingNeeds(settings: AgentSettings, environment: Environment): Promise<string[]> {
  const { needs = {}, toolkit } = settings;
  const folder = toolkit && toolkitFolder(toolkit, environment);
  return linesOf(needs, settings, environment, {
    programs: () => "install what is missing, or take it off needs",
    python: toolkit
      ? `run "harness2 setup ${toolkit} --toolkit-only", and install any other with ${folder}/bin/pip`
      : "install what is missing for the first python3 on PATH, in a virtual environment and not with --user",
  });
}

/** The same for its toolkit, whose list stated needs replace. An agent can work without these, only worse. */
export async function missingFromToolkit(settings: AgentSettings, environment: Environment): Promise<string[]> {
  const { toolkit, needs } = settings;
  if (!toolkit || needs) return [];
  return linesOf({ programs: TOOLKITS[toolkit].programs, python: modulesOf(toolkit) }, settings, environment, {
    programs: (names) => `on Debian or Ubuntu run "${systemInstallCommand(names)}"`,
    python: `run "harness2 setup ${toolkit} --toolkit-only"`,
  });
}

interface Fixes {
  programs(names: string[]): string;
  python: string;
}

async function linesOf(needs: Needs, settings: AgentSettings, environment: Environment, fixes: Fixes) {
  try {
    const { programs, python } = await unmetNeeds(needs, settings, environment);
    const lacks = settings.sandbox === "none" ? "this machine lacks" : "the sandbox lacks";
    const paths = await Promise.all(programs.map((program) => findProgram(program, environment)));
    const absent = programs.filter((_, index) => !paths[index]);
    const modules = python.length === 1 ? "module" : "modules";
    return [
      ...(python.length > 0
        ? [`${lacks} the Python ${modules} ${someOf(python, MAX_NAMES_SHOWN)}: ${fixes.python}`]
        : []),
      ...(absent.length > 0 ? [`${lacks} ${someOf(absent, MAX_NAMES_SHOWN)}: ${fixes.programs(absent)}`] : []),
      ...paths.flatMap((path) => (path ? `the sandbox does not show ${path}: add ${dirname(path)} to mounts` : [])),
    ];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [error.message];
  }
}
