import type { Verifier } from "../../../../events/container.ts";
import type { TaskSandbox } from "../../../agents/container/task-sandbox.ts";
import type { CallSite } from "../../../agents/sandbox/sandbox.ts";
import type { BlobReader } from "../../../base/blobs/blobs.ts";

/** In the container. It is new and empty when a verifier starts, so nothing that the agent put there counts. */
export const VERIFIERS_FOLDER = "/logs/verifier";
export const PRINTED_FILE = "test-stdout.txt";

/** What a kind of verifier works with. */
export interface Inspection {
  site: CallSite;
  sandbox: TaskSandbox;
  verifier: Verifier;
  grading: BlobReader;
  /** Out of the container's sight. All that it leaves there is kept, and `PRINTED_FILE` is shown beside the score. */
  folder: string;
}

/** A problem enters the grades' log, so it must not quote the tests. */
export type Findings = { rewards: Record<string, number> } | { problem: string };
