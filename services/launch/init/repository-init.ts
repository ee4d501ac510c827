import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseDocument, stringify } from "yaml";
import type { Environment } from "../../base/environment.ts";
import { type Git, gitIn, itemsIn } from "../../base/git.ts";
import { logFailure } from "../../base/logger.ts";
import { isWithin } from "../../base/paths.ts";
import { defaultHarness } from "../../harness/base-harness.ts";
import { agentLayout, detectLayout } from "../../harness/layouts/layouts.ts";
import { CONFIG_NAME, type Location } from "../settings/location.ts";
import type { ProjectWriter } from "./project-writer.ts";
import { proposeRepo, type RepoProposal } from "./repo-proposal.ts";
import { agentSettings, SETTINGS_HEADING } from "./starter-files.ts";
import { agentsOf, firstInstalled, starterSolver } from "./starter-solver.ts";
import { textOrNothing } from "./toolchains/toolchain.ts";

const OWN_FOLDERS = [".harness2", "runs"];

/** Undefined unless the folder is the top of a repository that has a commit. */
async function gitAtTop(directory: string, environment: Environment): Promise<Git | undefined> {
  if (!existsSync(join(directory, ".git"))) return undefined;
  // check-ignore takes no path otherwise.
  const git = gitIn(directory, environment, { GIT_LITERAL_PATHSPECS: "0" });
  const hasCommit = await git(["rev-parse", "--verify", "HEAD"]).catch(logFailure("debug", "init finds no commit"));
  return hasCommit ? git : undefined;
}

function repoSettings({ setup, setupHosts, setupEnv, setupMounts, mounts, check, tests }: RepoProposal): string {
  const line = (key: string, value: string | string[]) =>
    `  ${key}: ${stringify(value, { lineWidth: 0, blockQuote: false, collectionStyle: "flow", flowCollectionPadding: false }).trim()}`;
  const entry = (key: string, value: string | string[] | undefined, comment: string) =>
    value?.length ? [`  # ${comment}`, line(key, value)] : [];
  return [
    "repo:",
    "  path: .",
    ...entry("setup", setup, "Installs what the tests need, in the sandbox."),
    ...entry("setupHosts", setupHosts, "All that setup may reach."),
    ...entry("setupEnv", setupEnv, "Your variables that setup may see."),
    ...entry("setupMounts", setupMounts, "Your files that setup alone may read."),
    ...entry("mounts", mounts, "Programs on this machine that the sandbox must show."),
    ...entry("check", check, "Grades a change, with no network: exit code 0 scores 1."),
    ...(check ? [] : ["  # check: COMMAND"]),
    ...entry("tests", tests, "Which files are tests."),
  ].join("\n");
}

/** The project's own code may have a folder of the usual name. */
async function starterHarness(directory: string, writer: ProjectWriter): Promise<string> {
  const isTaken = !existsSync(join(directory, "harness", "system.md")) && (await writer.isInUse("harness"));
  const folder = isTaken ? "agent-harness" : "harness";
  await writer.fill(folder, defaultHarness());
  return folder;
}

async function writeSettings(location: Location, writer: ProjectWriter, repo: RepoProposal): Promise<void> {
  const { projectDirectory, environment } = location;
  const agents = await agentsOf(projectDirectory);
  const cli = await firstInstalled(agents, environment);
  if (agents.length > 0 && !cli)
    repo.notes.push(`The solver is the built-in agent, since ${agents[0]} is not installed.`);
  const hasOwn = agentLayout(await detectLayout(projectDirectory)) !== undefined;
  const harness = hasOwn ? "." : await starterHarness(projectDirectory, writer);
  const text = `${SETTINGS_HEADING}
tasks: tasks.jsonl  # "harness2 mine" writes it from the repository's history
${`harness: ${harness}`.padEnd(18)}  # ${hasOwn ? "your agent's own files, read from the working tree" : "what every task starts from"}
# budgetUsd: 5      # a run pauses there, and keeps everything

${repoSettings(repo)}

${agentSettings(starterSolver(environment, cli))}`;
  await writer.write(CONFIG_NAME, text);
}

/** A folder can ignore itself, so the user's `.gitignore` changes only if it would let a key in `.env` be committed. */
async function ignoreOwnFiles(git: Git, tracked: string[], writer: ProjectWriter): Promise<string[]> {
  // It fails when the path is not ignored.
  const isIgnored = (path: string) => git(["check-ignore", path]).catch(logFailure("debug", "a path is not ignored"));
  const folders: string[] = [];
  const notes: string[] = [];
  for (const folder of OWN_FOLDERS) {
    if (tracked.some((path) => isWithin(path, folder))) {
      const variable = folder === "runs" ? "HARNESS2_RUNS_DIR" : "HARNESS2_HOME";
      notes.push(`The repository has its own "${folder}": name another folder in ${variable}.`);
    } else if (!(await isIgnored(`${folder}/any`))) folders.push(folder);
  }
  if (tracked.includes(".env")) notes.push("The repository's .env is committed: keep your key in the environment.");
  if (tracked.includes(".env") || (await isIgnored(".env"))) {
    for (const folder of folders) await writer.ignore(["*"], folder);
  } else await writer.ignore([".env", ...folders.map((folder) => `/${folder}`)]);
  return notes;
}

/** Resolves to what the user must still see to. Undefined, with nothing written, where tasks are not about a repository's code. */
export async function initRepository(location: Location, writer: ProjectWriter): Promise<string[] | undefined> {
  const { projectDirectory: directory, configFile, environment } = location;
  const git = await gitAtTop(directory, environment);
  if (!git || (configFile && !parseDocument(await textOrNothing(configFile)).has("repo"))) return undefined;
  const tracked = itemsIn(await git(["ls-files", "-z"]));
  if (configFile) return ignoreOwnFiles(git, tracked, writer);
  const repo = await proposeRepo(git, { directory, tracked: new Set(tracked), environment });
  if (!repo) return undefined;
  await writeSettings(location, writer, repo);
  return [...repo.notes, ...(await ignoreOwnFiles(git, tracked, writer))];
}
