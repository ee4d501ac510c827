// What confines an attempt's processes, and what a task in a container of its own pins.
import { z } from "zod";
import { Digest } from "./digest.ts";
import { RelativePath } from "./relative-path.ts";

/** The most that an attempt's processes may use together. */
export const Caps = z.object({
  memoryMb: z.number().positive().optional(),
  cpus: z.number().positive().optional(),
  processes: z.int().positive().optional(),
});
export type Caps = z.infer<typeof Caps>;

const NamedImage = z.object({ name: z.string() });

/** The user's own image. A Dockerfile travels whole, with the few texts beside it, so any worker can build it. */
export const Image = z.union([
  NamedImage,
  z.object({ dockerfile: RelativePath, files: z.record(RelativePath, z.string()) }),
]);
export type Image = z.infer<typeof Image>;

/** Stands for every public host in a list of hosts. No settings can name it. */
export const ANY_HOST = "*";

/** How one of a task's own steps runs: the agent, its verifier or its solution. */
export const Conduct = z.object({
  /** A name or a number. By default the image's. */
  user: z.string().optional(),
  /** A value may hold `${NAME}` or `${NAME:-default}`, which the worker fills in only for a name in `env`. */
  variables: z.record(z.string(), z.string()),
  /** Names of the worker's variables that the user has granted. */
  env: z.array(z.string()),
  /** What it may reach, as in `allowHosts`, or `ANY_HOST`. */
  hosts: z.array(z.string()),
});
export type Conduct = z.infer<typeof Conduct>;

/** It is kept with the grading material, as all that it names is. */
export const Verifier = Conduct.extend({
  /** `script` runs `test.sh` among its files, which are put at `/tests`. */
  kind: z.enum(["script"]),
  files: Digest,
  timeoutSeconds: z.number().positive(),
});
export type Verifier = z.infer<typeof Verifier>;

/** The reference solution. Its files are put at `/solution`, and hold `solve.sh`. */
export const Solution = z.object({ files: Digest, variables: Conduct.shape.variables });
export type Solution = z.infer<typeof Solution>;

/** A task that brings its own container. Every digest here names grading material. */
export const TaskContainer = Conduct.extend({
  image: z.union([NamedImage, z.object({ context: Digest, buildSeconds: z.number().positive() })]),
  /** Copied into the working folder once the container has started, before the health check. */
  files: Digest.optional(),
  caps: Caps,
  /** By default the image's. */
  workdir: z.string().optional(),
  /** In place of the solver's. */
  timeoutSeconds: z.number().positive().optional(),
  /** A folder of the image that holds skills. */
  skills: z.string().optional(),
  /** The agent starts once this command passes. */
  healthcheck: z
    .object({
      command: z.string(),
      intervalSeconds: z.number().nonnegative(),
      timeoutSeconds: z.number().positive(),
      /** Failures in this first while do not count, and are `startIntervalSeconds` apart. */
      startSeconds: z.number().nonnegative(),
      startIntervalSeconds: z.number().nonnegative(),
      retries: z.int(),
    })
    .optional(),
  /** Commands that save state once the agent has ended. */
  collect: z.array(
    z.object({ command: z.string(), timeoutSeconds: z.number().positive(), user: z.string().optional() }),
  ),
  /** Paths that are delivered beside what changed in the working folder. `exclude` holds globs. */
  artifacts: z.array(z.object({ source: z.string(), destination: RelativePath, exclude: z.array(z.string()) })),
  verifier: Digest,
  /** Set only where the solver is the oracle, so that mending a solution redoes no paid rollout. */
  solution: Digest.optional(),
});
export type TaskContainer = z.infer<typeof TaskContainer>;

/** What a verifier made of one rollout. It is grading material. */
export const Verification = z.object({
  /** All that it gave, by name. */
  rewards: z.record(z.string(), z.number()),
  /** Why there are none. */
  problem: z.string().optional(),
  /** The start and the end of what it printed. */
  printed: z.string(),
  /** What it left in its folder. */
  files: Digest,
  /** The main log names this record by its digest, from which the rewards must not be guessed. */
  salt: z.string(),
});
export type Verification = z.infer<typeof Verification>;
