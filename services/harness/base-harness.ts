import { realpath, stat } from "node:fs/promises";
import { relative } from "node:path";
import type { TaskRules } from "../../events/task.ts";
import type { Files } from "../base/blobs/folder.ts";
import { ifMissing } from "../base/failures.ts";
import { refusal, refuseFile } from "../base/refusal.ts";
import { UserError } from "../base/user-error.ts";
import { EMPTY_FOLDER, hookProblems, keepSafeFiles, structureProblems } from "./admission.ts";
import { phraseProblems, TRIGGERS_PATH, withSkillTriggers } from "./always-on.ts";
import { settingsWithSecrets } from "./carried.ts";
import { readFrontMatter } from "./front-matter.ts";
import { placementProblems } from "./layouts/lay-out.ts";
import {
  type AgentLayout,
  agentLayout,
  detectLayout,
  holdsOrigin,
  type LayoutTarget,
  ORIGINAL_NAMES,
} from "./layouts/layouts.ts";
import type { ProjectOptions } from "./layouts/read-project.ts";
import { boundProblems } from "./problems.ts";
import { type HarnessReading, OWN_HARNESS, walkHarnessFolder } from "./read-folder.ts";
import { plain } from "./saved-text.ts";
import { syntaxProblems } from "./script-syntax.ts";
import { canonicalPath, isScript, skillFolder, skillName, subagentName } from "./surface.ts";
import { filesOf, isText, textsOf } from "./texts.ts";

const PROBLEMS_IN_ONE_LINE = 3;
const MAX_UNREAD_SHOWN = 20;

const DEFAULT_SYSTEM_PROMPT = `You are a careful professional doing one task on your own.
Read the request and the files that come with it before you start.
Deliver what was asked for, in the form that was asked for, and check it against the source before you finish.
`;

/** It names no subject and no procedure, so whatever a run adds was learned from the tasks. */
export function defaultHarness(): Files {
  return filesOf([["system.md", DEFAULT_SYSTEM_PROMPT]]);
}

export interface BaseOptions extends ProjectOptions {
  /** Chooses the layout, where the folder has several agents' files. */
  solver?: LayoutTarget;
  notice?(line: string): void;
}

/** Skills and subagents come first, and are all named. */
function sayUnread({ notice }: BaseOptions, dropped: string[], others: string[]): void {
  const hidden = others.length - MAX_UNREAD_SHOWN;
  const lines = [...dropped, ...others.slice(0, MAX_UNREAD_SHOWN), ...(hidden > 0 ? [`${hidden} more`] : [])];
  for (const line of lines) notice?.(`  left unread: ${line.replace(/\p{Cc}/gu, "?")}`);
}

/** A project's harness is taken as its agent takes it, with whatever faults it has. */
async function readAgentLayout(root: string, layout: AgentLayout, options: BaseOptions): Promise<HarnessReading> {
  const { readProject } = await import("./layouts/read-project.ts");
  const { files, dropped, leftOut } = readProject(root, layout, options);
  const withReasons = (places: Map<string, string>) => [...places].map(([place, reason]) => `${place} (${reason})`);
  options.notice?.(`Read the base harness from ${root}, in the ${layout.name} layout.`);
  sayUnread(options, withReasons(dropped), withReasons(leftOut));
  for (const place of settingsWithSecrets(files)) {
    options.notice?.(
      `  ${place} seems to hold a secret, which is stored with the run and shown to agents; name a variable in its place`,
    );
  }
  return { files, problems: files.size > 0 ? [] : [`holds no instructions; write some in ${layout.instructions[0]}`] };
}

async function readPortable(root: string, isOriginal: boolean, options: BaseOptions): Promise<HarnessReading> {
  if (holdsOrigin(root)) {
    const { files, problems } = await walkHarnessFolder(root, { ...OWN_HARNESS, takesAnyName: true });
    return { files, problems: [...problems, ...hookProblems(textsOf(files)), ...placementProblems(files)] };
  }
  const strays: string[] = [];
  const onStray = (path: string) => strays.push(`${path} (not a harness component)`);
  const read = await walkHarnessFolder(root, {
    ...OWN_HARNESS,
    ...(isOriginal && { renamed: ORIGINAL_NAMES, onStray }),
  });
  if (isOriginal) options.notice?.(`Read the base harness from ${root}, in the original layout.`);
  sayUnread(options, [], strays);
  if (read.files.size === 0) return { ...read, problems: read.problems.length > 0 ? read.problems : [EMPTY_FOLDER] };
  const isSkillsOwn = (path: string) => skillFolder(path) !== undefined && !skillName(path);
  // A skill's references and assets keep their bytes.
  const saved = new Map(
    [...textsOf(read.files)]
      .filter(([path]) => isScript(path) || !isSkillsOwn(path))
      .map(([path, text]) => [path, plain(text)]),
  );
  const guardrails = withSkillTriggers(new Map([...textsOf(read.files), ...saved]), new Map()).get(TRIGGERS_PATH);
  const texts = guardrails === undefined ? saved : saved.set(TRIGGERS_PATH, guardrails);
  const files = new Map([...read.files, ...filesOf(texts)]);
  const problems = [
    ...read.problems,
    ...[...read.files]
      .filter(([path, bytes]) => !isText(bytes) && !isSkillsOwn(path))
      .map(([path]) => `${path}: is not UTF-8 text; save it as UTF-8 or remove it`),
    ...[...texts]
      .filter(([path, text]) => (skillName(path) || subagentName(path)) && !readFrontMatter(text).fields.description)
      .map(([path]) => `${path}: needs front matter with a description that says when to use it`),
    ...(await syntaxProblems(texts, texts)),
    ...structureProblems(files, options.inRepository ?? false),
  ];
  return { files, problems };
}

/** A user's own harness. The path to it may pass through links. */
export async function loadBaseHarness(directory: string, rules: TaskRules, options: BaseOptions = {}): Promise<Files> {
  const place = `base harness ${JSON.stringify(directory)}`;
  const entry = await stat(directory).catch(ifMissing).catch(refuseFile(directory));
  if (!entry?.isDirectory()) {
    const cause = entry ? "is a file" : "was not found";
    throw new UserError(
      `${place} ${cause}; point harness (or --harness) at a folder that holds a system.md, AGENTS.md, GEMINI.md or CLAUDE.md`,
    );
  }
  const root = await realpath(directory);
  const name = await detectLayout(root, options.solver);
  const layout = agentLayout(name);
  const read = await (layout
    ? readAgentLayout(root, layout, options)
    : readPortable(root, name === "original", options));
  // A list of tasks may lie among the scripts, which take a file of any kind.
  const secret =
    !layout && [...(options.grading ?? [])].find((real) => read.files.has(canonicalPath(relative(root, real))));
  if (secret) throw refusal(place, `holds ${secret}, which agents must not see; move it out`);
  // It is its own starting point, so that keys such as "pass_rate" count as the user's data and not as leaked grades.
  const problems = boundProblems([
    ...read.problems,
    ...keepSafeFiles(read.files, rules, read.files).problems,
    ...(read.files.size > 0 ? phraseProblems(textsOf(read.files), rules.requiredPhrases) : []),
  ]);
  if (problems.length === 0) return read.files;
  const more = problems.length > PROBLEMS_IN_ONE_LINE ? " (and there are more problems)" : "";
  const whole = layout ? ` (${layout.instructions[0]} is read as system.md)` : "";
  throw new UserError(`${place}${whole}: ${problems.slice(0, PROBLEMS_IN_ONE_LINE).join(" | ")}${more}`);
}
