import { realpath, stat } from "node:fs/promises";
import type { TaskRules } from "../../events/method.ts";
import type { Files } from "../blobs/folder.ts";
import { UserError } from "../user-error.ts";
import { admitReading } from "./admission.ts";
import { walkHarnessFolder } from "./read-folder.ts";
import { filesOf } from "./texts.ts";

const PROBLEMS_IN_ONE_LINE = 3;

const DEFAULT_SYSTEM_PROMPT = `You are a careful professional doing one task on your own.
Read the request and the files that come with it before you start.
Deliver what was asked for, in the form that was asked for, and check it against the source before you finish.
`;

/** It knows no subject and no procedure, so whatever a run adds was learned from the tasks. */
export function defaultHarness(): Files {
  return filesOf([["system.md", DEFAULT_SYSTEM_PROMPT]]);
}

/** A user's own harness, held to the same rules as an edit. The path to it may pass through links. */
export async function loadBaseHarness(directory: string, rules: TaskRules): Promise<Files> {
  const place = `base harness ${JSON.stringify(directory)}`;
  const entry = await stat(directory).catch(() => undefined);
  if (!entry?.isDirectory()) {
    const cause = entry ? "is a file" : "was not found";
    throw new UserError(`${place} ${cause}; point harness (or --harness) at a folder that holds a system.md`);
  }
  const reading = await walkHarnessFolder(await realpath(directory));
  // It is its own start: a user's quoted keys are their data, not a leak.
  const { files, problems } = await admitReading(reading, rules, reading.files);
  if (problems.length === 0) return files;
  const more = problems.length > PROBLEMS_IN_ONE_LINE ? " (and there are more problems)" : "";
  throw new UserError(`${place}: ${problems.slice(0, PROBLEMS_IN_ONE_LINE).join(" | ")}${more}`);
}
