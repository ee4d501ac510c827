import { mkdirSync } from "node:fs";
import { join } from "node:path";

/** The one folder of its workspace in which a proposer or a composer may change files. */
export const EDITABLE_FOLDER = "context/harness";

/** The folders of one attempt. All exist, all are private to it, and all are removed afterwards. */
export interface CallFolders {
  /** The working directory: `input/`, `harness/` and `output/` for a solver, `context/` for other roles. */
  workspace: string;
  home: string;
  tmp: string;
  /** Holds the project's files that the agent's command names as `./FILE`. */
  files: string;
}

/** `root` is an empty folder. */
export function makeCallFolders(root: string): CallFolders {
  const at = (name: keyof CallFolders) => join(root, name);
  const folders = { workspace: at("workspace"), home: at("home"), tmp: at("tmp"), files: at("files") };
  for (const folder of Object.values(folders)) mkdirSync(folder);
  return folders;
}
