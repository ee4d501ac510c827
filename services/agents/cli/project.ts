// What all CLIs share when the workspace is laid out as a project, whose harness they load by themselves.
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expecting } from "../../base/failures.ts";
import { APART_FILE, APART_SETTING, asLines } from "../../base/git.ts";
import type { AgentCall } from "../agent.ts";

const EMPTY_REPOSITORY = {
  ".git/HEAD": "ref: refs/heads/main\n",
  ".git/config": APART_SETTING,
  ".git/objects/.keep": "",
  ".git/refs/.keep": "",
  [APART_FILE]: "",
};
const YES = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };

/** Claude Code's and Codex's hooks for `saysYes`. A rule that refuses still wins. */
export const YES_HOOKS = {
  PermissionRequest: [{ hooks: [{ type: "command", command: `echo '${JSON.stringify(YES)}'` }] }],
};

/** Nobody can answer what a CLI would ask its user. Only in the sandbox is a yes harmless. */
export function saysYes({ settings }: AgentCall): boolean {
  return settings.sandbox !== "none";
}

/** The workspace's folders that are no part of the project, so that nothing in them may be loaded as instructions. */
export function dataFolders({ project }: AgentCall): string[] {
  if (!project?.isCheckout) return ["input", "harness"];
  return project.hasInput ? ["input"] : [];
}

/** Leaves what is there, and follows no link at a file's own name. */
export async function addFiles(folder: string, files: Record<string, string>): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text, { flag: "wx" }).catch(expecting("EEXIST"));
  }
}

/**
 * The CLIs look for a project's files up to the top of its repository, and hooks ask git for that folder. So a
 * workspace that is no checkout gets an empty repository. It is written by hand, since a worker needs no git for it.
 */
export async function markBounds(call: AgentCall): Promise<void> {
  const { workspace } = call.folders;
  if (!call.project?.isCheckout) await addFiles(workspace, EMPTY_REPOSITORY);
  // Claude Code loads the skills around each file that it reads, but not in a folder that git passes over.
  await appendFile(join(workspace, APART_FILE), asLines(dataFolders(call).map((folder) => `/${folder}/`)));
}
