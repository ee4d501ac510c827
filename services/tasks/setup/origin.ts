import type { Environment } from "../../base/environment.ts";

export interface Fetch {
  /** A repository or data set, as its origin names them. */
  from: string;
  revision: string;
  /** An empty folder for the benchmark's files. */
  into: string;
  /** A folder for anything else, which is thrown away. */
  scratch: string;
  environment: Environment;
  signal: AbortSignal;
  notice(line: string): void;
}

/** Where a benchmark is published. */
export interface Origin {
  from: string;
  revision: string;
  /** Resolves with the commit that the revision named. */
  fetch(request: Fetch): Promise<string>;
}
