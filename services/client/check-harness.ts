// What `check` says of the harness under the chosen solver.

import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { AgentSettings } from "../../events/agent.ts";
import { layoutTargetOf } from "../agents/acp/known-agents.ts";
import { BUILTIN_EVENTS } from "../agents/builtin/hooks/events.ts";
import { findProgram } from "../agents/process/environment.ts";
import { trialRun } from "../agents/process/trial.ts";
import { allHooks, takesHook, takesServer, untakenParts } from "../agents/untaken.ts";
import type { Files } from "../base/blobs/folder.ts";
import type { Environment } from "../base/environment.ts";
import { messageOf } from "../base/user-error.ts";
import { oneLine } from "../base/wording.ts";
import { interpreterOf, type Needed, neededByCommand, neededByScript } from "../harness/loaded/needed-programs.ts";
import { asProject, readLoaded } from "../harness/loaded/read-loaded.ts";
import { originOf } from "../harness/origin.ts";
import { textAt } from "../harness/texts.ts";
import type { PreparedLaunch } from "../launch/refine/prepare.ts";
import type { Settings } from "../launch/settings/settings.ts";
import type { Finding } from "./finding.ts";
import type { Session } from "./session.ts";

/** Prints those of its arguments that are not there. Nothing of the harness is run. */
const FIND_ABSENT = `for name; do case $name in
  "~/"*) test -e "$HOME/\${name#??}" ;; /*) test -e "$name" ;; *) command -v -- "$name" >/dev/null ;;
esac || printf '%s\\n' "$name"; done`;
/** A task brings these folders, and a solver fills them. */
const OF_THE_TASK = /^(?:input|output)\//;

type Need = Needed & { by: string };

/** A hook of an event that never comes in a rollout, such as a notification, may need what it likes. */
function needsOf(harness: Files, project: Files, solver: AgentSettings): Need[] {
  const kind = layoutTargetOf(solver);
  const [loaded, origin] = [readLoaded(harness), originOf(harness)];
  const hooks = allHooks(loaded).filter(
    (hook) =>
      takesHook(kind, origin, hook) && hook.type === "command" && BUILTIN_EVENTS.some((event) => event === hook.event),
  );
  const servers = loaded.servers.filter((server) => takesServer(kind, origin, server));
  return [
    ...hooks.map(({ event, command, plugin }) => ({ by: `a ${event} hook`, needed: neededByScript(command, plugin) })),
    ...servers.map(({ name, command, plugin = ".", folder }) => ({
      by: `the MCP server ${oneLine(name)}`,
      needed: neededByCommand(command, plugin, folder ? undefined : "."),
    })),
  ].flatMap(({ by, needed }) =>
    needed
      .flatMap((each) => [each, ...(each.isProgram ? interpreterOf(textAt(project, each.path)) : [])])
      .map((each) => ({ ...each, by })),
  );
}

async function absentFromMachine(needs: Need[], solver: AgentSettings, environment: Environment): Promise<string[]> {
  if (needs.length === 0) return [];
  const names = [...new Set(needs.map(({ path }) => path))];
  const absent = (await trialRun(["bash", "--norc", "-c", FIND_ABSENT, "bash", ...names], solver, environment)).split(
    "\n",
  );
  return Promise.all(
    names
      .filter((name) => absent.includes(name))
      .map(async (name) => {
        const found = name.includes("/")
          ? (name.startsWith("~") || existsSync(name)) && name
          : await findProgram(name, environment);
        const fix = found
          ? `the solver cannot see: add ${dirname(found)} to its mounts`
          : "is not installed: install it";
        return `${needs.find(({ path }) => path === name)?.by} runs ${oneLine(name)}, which ${fix}`;
      }),
  );
}

export async function checkHarness(
  session: Session,
  { harness, agents, source }: PreparedLaunch,
  settings: Settings,
): Promise<Finding[]> {
  const { solver } = agents;
  const { environment } = session.location;
  const project = asProject(harness);
  const needs = needsOf(harness, project, solver);
  const top = await source.repository?.top();
  // In a checkout, a commit or the setup may bring a file.
  const mayCome = (path: string) =>
    top === undefined
      ? OF_THE_TASK.test(path) || harness.has(relative("harness", path))
      : Boolean(settings.repo?.setup) || existsSync(join(top, path));
  const unplaced = needs.filter(({ place, path }) => place === "project" && !project.has(path) && !mayCome(path));
  const problems = [...new Map(unplaced.map(({ path, by }) => [path, by]))].map(([path, by]) => {
    const fix = project.has(`harness/${path}`) ? `write harness/${path}` : "add the file, or mend the path";
    return `${by} runs ${oneLine(path)}, which will not be in the solver's workspace: ${fix}`;
  });
  // The solver's own finding tells of a machine that cannot start it.
  if ((await (await session.agentOf(solver.kind)).missing(solver, environment)).length === 0) {
    const ofMachine = needs.filter(({ place }) => place === "machine");
    const unlooked = (error: unknown) => [`cannot look for its programs (${oneLine(messageOf(error))}): mend that`];
    problems.push(...(await absentFromMachine(ofMachine, solver, environment).catch(unlooked)));
  }
  return [
    ...problems.map((detail) => ({ name: "harness", ok: false, detail })),
    ...untakenParts(harness, solver).map((line) => ({ name: "harness", ok: true, detail: `note: ${line}` })),
  ];
}

/** For a launch. Two harnesses of one project mostly lack the same. */
export function noteUntaken({ notice }: Session, harnesses: Files[], { agents }: Settings): void {
  for (const line of new Set(harnesses.flatMap((harness) => untakenParts(harness, agents.solver))))
    notice(`Note: ${line}.`);
}
