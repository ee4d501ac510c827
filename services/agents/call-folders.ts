/** The folders of one attempt. All exist, all are private to it, and all are removed afterwards. */
export interface CallFolders {
  /** The working directory: `input/`, `harness/` and `output/` for a solver, `context/` for other roles. */
  workspace: string;
  home: string;
  tmp: string;
  /** Holds the project's files that the agent's command names as `./FILE`. */
  files: string;
}
