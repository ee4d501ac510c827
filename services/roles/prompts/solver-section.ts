import { ANY_HOST } from "../../../events/container.ts";
import { Component, type SolverProfile } from "../../../events/roles/solver-profile.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { dollars } from "../../base/money.ts";
import { counted, oneLine } from "../../base/wording.ts";
import { duration } from "./render.ts";

const ALL_OF = new Intl.ListFormat("en-GB", { type: "conjunction" });
const ANY_OF = new Intl.ListFormat("en-GB", { type: "disjunction" });

const HOW_IT_WORKS: Record<string, string> = {
  builtin:
    "It is a model in a tool loop. Its tools list, read, search, write and edit files, run `bash`, load a skill and delegate to a subagent.",
  acp: "It is a coding agent with its own tools for files and the shell. Its trajectories show which.",
  command:
    "It is the user's own program, which is given the task and the harness as files. Only its trajectories show what tools it has: assume none that you do not see it use.",
};

function networkOf(hosts: string[] | null): string {
  if (hosts === null || hosts.includes(ANY_HOST)) return "The network is not closed to it.";
  return hosts.length > 0
    ? `It can reach only ${hosts.join(", ")}.`
    : "It has no network, so it can install and look up nothing.";
}

/** What the solver is, for those who edit its harness or judge such edits. */
export function solverSection(
  solver: SolverProfile | undefined,
  { container }: PinnedTask,
): [string, string | undefined] {
  if (!solver) return ["The solver", undefined];
  const { kind, model, components, limits } = solver;
  const unused = Component.options.filter((component) => !components.includes(component));
  const bounds = [
    duration(container?.timeoutSeconds ?? limits.timeoutSeconds),
    ...(kind === "command" ? [] : [counted(limits.maxTurns, "turn")]),
    ...(limits.maxUsd === null ? [] : [dollars(limits.maxUsd)]),
  ];
  const lines = [
    HOW_IT_WORKS[kind] ?? `It is the coding agent \`${kind}\`, with its own tools for files and the shell.`,
    ...(model ? [`Its model is \`${oneLine(model)}\`.`] : []),
    `It uses the harness's ${ALL_OF.format(["always-on text", ...components])}.`,
    ...(unused.length > 0 ? [`It is not known to use ${ANY_OF.format(unused)}, so add or recommend none.`] : []),
    `A rollout is stopped at ${ANY_OF.format(bounds)}. ${networkOf(limits.hosts && [...limits.hosts, ...(container?.hosts ?? [])])}`,
  ];
  return ["The solver", lines.map((line) => `- ${line}`).join("\n")];
}
