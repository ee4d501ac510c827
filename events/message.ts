import { z } from "zod";
import { decode, encode } from "./codec.ts";
import { Digest } from "./digest.ts";
import { MethodId } from "./launch.ts";
import type { Say } from "./reason.ts";
import type { RunEvent } from "./run-events.ts";
import { restoreReasons, shown } from "./shown.ts";
import type { PinnedTask } from "./task.ts";
import type { TaskEvent } from "./task-events.ts";

export const FORMAT_VERSION = 2;
/** Keeps a message far below the server's payload limit. A longer decision continues in the next message. */
export const MAX_EVENTS_PER_MESSAGE = 50;

export const Envelope = z.object({
  /** The format that it was stored in. */
  version: z.int(),
  /** Whose events it holds, so that any message can be read without the others. */
  method: MethodId,
  /** Milliseconds since 1970, on the deciding coordinator's clock. */
  time: z.int(),
  /** The hash of the stored bytes of the message before this one in its chain. */
  previous: Digest.nullable(),
});
type Envelope = z.infer<typeof Envelope>;

export type RunMessage = Envelope & { task: null; events: RunEvent[] };
export type TaskMessage = Envelope & { task: string; events: TaskEvent[] };

/** The events of one decision. They are stored together or not at all. */
export type Message = RunMessage | TaskMessage;

/** Where a chain stands: its last message's place in the stream, and the hash of its stored bytes. */
export interface Head {
  seq: number;
  hash: Digest;
}

export type LoggedMessage = Message & Head;

export class FormatError extends Error {
  override readonly name = "FormatError";
}

/** A message before it is held to a method's schemas. */
export interface Unchecked {
  task: unknown;
  events: Record<string, unknown>[];
}

/** What one version of a method can say in a log. */
export interface Vocabulary {
  method: MethodId;
  run: z.ZodType<RunMessage>;
  task: z.ZodType<TaskMessage>;
  /** The schema of the blob that `pins.tasks` names. */
  tasks: z.ZodType<PinnedTask[]>;
  say: Say;
  /** Gives a message of format 1, which named no method, the form of today. */
  upcast?(message: Unchecked): Unchecked;
}

export function messagesOf<OfRun extends RunEvent, OfTask extends TaskEvent>(
  run: z.ZodType<OfRun>,
  task: z.ZodType<OfTask>,
) {
  return {
    run: Envelope.extend({ task: z.null(), events: z.array(run).min(1) }),
    task: Envelope.extend({ task: z.string(), events: z.array(task).min(1) }),
  };
}

export function encodeMessage(message: Message, { say }: Vocabulary): Uint8Array {
  return encode({ ...message, events: message.events.map((event) => shown(event, say)) });
}

/** Checks only for an object, since a copy of every message would slow reading. The method's schemas check the rest. */
const Stored = z.custom<Unchecked & { version: unknown; method?: unknown }>(
  (value) => typeof value === "object" && value !== null,
);

/** Stored messages are never rewritten: an older format is upcast here. For format 1, `vocabularyOf` gets no method. */
export function decodeMessage(bytes: Uint8Array, vocabularyOf: (method?: MethodId) => Vocabulary): Message {
  const stored = decode(Stored, bytes);
  const version = Envelope.shape.version.parse(stored.version);
  if (version !== 1 && version !== FORMAT_VERSION) {
    throw new FormatError(
      `it is in format ${version} and this harness2 reads up to format ${FORMAT_VERSION}; upgrade harness2`,
    );
  }
  const { method, run, task, upcast } = vocabularyOf(version === 1 ? undefined : MethodId.parse(stored.method));
  if (version === 1) Object.assign(stored, upcast?.(stored), { method });
  for (const event of stored.events) restoreReasons(event);
  return stored.task === null ? run.parse(stored) : task.parse(stored);
}
