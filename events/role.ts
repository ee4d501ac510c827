import { z } from "zod";

/** Whatever a worker can be asked to be. Methods share these. */
export const WorkRole = z.enum(["solver", "proposer", "composer", "selector", "reflector", "judge"]);
export type WorkRole = z.infer<typeof WorkRole>;

/** The agent of the settings that plays each role. */
export const AGENT_OF_ROLE = {
  solver: "solver",
  proposer: "improver",
  composer: "improver",
  selector: "selector",
  reflector: "selector",
  judge: "judge",
} as const satisfies Record<WorkRole, string>;
