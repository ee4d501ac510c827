import { z } from "zod";
import { Checkout, essenceOf } from "./checkout.ts";
import { TaskContainer } from "./container.ts";
import { Digest, digestOf } from "./digest.ts";
import { RelativePath } from "./relative-path.ts";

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
  /** Set for a task in a repository. */
  checkout: Checkout.optional(),
  /** Set for a task that brings its own container. */
  container: TaskContainer.optional(),
  /** Names its grading material, which is stored apart and is in no call's key. */
  rubric: Digest.optional(),
});
export type PinnedTask = z.infer<typeof PinnedTask>;

/** All the files that a task starts from. */
export function sourceDigest({ input, checkout, container }: PinnedTask): Digest {
  if (container) return digestOf([input, container]);
  return checkout ? digestOf([input, essenceOf(checkout)]) : input;
}
