import { z } from "zod";
import { Digest } from "../digest.ts";
import { RelativePath } from "../relative-path.ts";

/** Raised when the same inputs would lead to other calls. It is part of a run's identity. */
export const METHOD_VERSION = 1;
export const MAX_K = 32;

export const Mode = z.enum(["parallel", "sequential"]);
export type Mode = z.infer<typeof Mode>;

/** What a selection is made for: a mode, or the control that only samples the base harness. */
export const Arm = z.enum([...Mode.options, "best-of-n"]);
export type Arm = z.infer<typeof Arm>;
export const CONTROL = "best-of-n" satisfies Arm;

export const PoolPolicy = z.enum(["finals", "with-base"]);
export type PoolPolicy = z.infer<typeof PoolPolicy>;

export const Role = z.enum(["solver", "proposer", "composer", "selector", "reflector"]);
export type Role = z.infer<typeof Role>;

/** Whatever a worker can be asked to be. The judge is no part of the method. */
export const WorkRole = z.enum([...Role.options, "judge"]);
export type WorkRole = z.infer<typeof WorkRole>;

export const AgentName = z.enum(["solver", "improver", "selector"]);
export type AgentName = z.infer<typeof AgentName>;

export const AGENT_OF_ROLE: Record<Role, AgentName> = {
  solver: "solver",
  proposer: "improver",
  composer: "improver",
  selector: "selector",
  reflector: "selector",
};

/** Each is the file `<name>.md` in a prompts folder. */
export const PromptName = z.enum([
  "solve",
  "propose-invariant",
  "propose-domain",
  "compose",
  "compose-round",
  "select",
  "reflect",
]);
export type PromptName = z.infer<typeof PromptName>;

/** What a task source asks of all its tasks. */
export const TaskRules = z.object({
  /** `state` is work that changes something: where no candidate left a file, transcripts are compared. */
  deliverable: z.enum(["files", "reply", "state"]),
  /** Patterns of answer-key paths, which may appear in no evidence or harness. */
  answerKeyPaths: z.array(z.string()),
  /** Phrases that a harness must keep in its always-on text. */
  requiredPhrases: z.array(z.string()),
  /** What the prompts say about this kind of task. May be empty. */
  guidance: z.string(),
});
export type TaskRules = z.infer<typeof TaskRules>;

/** A task by its content: the text of the request, and the folder of inputs. */
export const PinnedTask = z.object({
  id: RelativePath,
  domain: RelativePath,
  request: Digest,
  input: Digest,
  /** Names its grading material, which is stored apart and is in no call's key. */
  rubric: Digest.optional(),
});
export type PinnedTask = z.infer<typeof PinnedTask>;
