// What Gemini CLI needs before it can work unattended in a project.
import { readdir, readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expecting, ifMissing } from "../../base/failures.ts";
import { GEMINI_SETTINGS } from "../../harness/layouts/gemini.ts";
import { withoutValue } from "../../harness/layouts/json-edits.ts";
import type { CliSetup } from "../cli/adapter.ts";
import { markBounds } from "../cli/project.ts";

export const SUBAGENTS = ".gemini/agents";

/** Returns files for its home. It loads a project's subagents only once a person has approved each, and its user's always. */
export async function prepareProject({ call, key }: CliSetup): Promise<Record<string, string>> {
  await markBounds(call);
  const top = await realpath(call.folders.workspace);
  // A project's way to sign in would lead past the gateway, and no flag or variable outranks it.
  const settings = key && (await ownText(join(top, GEMINI_SETTINGS)));
  if (settings) await writeFile(join(top, GEMINI_SETTINGS), withoutValue(settings, ["security", "auth"]));
  const files: Record<string, string> = {};
  for (const name of (await readdir(join(top, SUBAGENTS)).catch(ifMissing)) ?? []) {
    const text = name.endsWith(".md") && (await ownText(join(top, SUBAGENTS, name)));
    if (text) files[`${SUBAGENTS}/${name}`] = text;
  }
  return files;
}

/** A commit's link could lead out of the workspace, so none is followed. */
async function ownText(file: string): Promise<string | undefined> {
  if ((await realpath(file).catch(ifMissing)) !== file) return undefined;
  return readFile(file, "utf8").catch(expecting("EISDIR"));
}
