import { z } from "zod";
import { decode, encode } from "./codec.ts";
import { Digest } from "./digest.ts";
import { RunEvent } from "./run-events.ts";
import { TaskEvent } from "./task-events.ts";

export const FORMAT_VERSION = 1;
/** Keeps a message far below the server's payload limit. A longer decision continues in the next message. */
export const MAX_EVENTS_PER_MESSAGE = 50;

export const envelope = {
  version: z.literal(FORMAT_VERSION),
  /** Milliseconds since 1970, on the deciding coordinator's clock. */
  time: z.int(),
  /** The hash of the stored bytes of the message before this one on its subject. */
  previous: Digest.nullable(),
};

export const RunMessage = z.object({ ...envelope, task: z.null(), events: z.array(RunEvent).min(1) });
export type RunMessage = z.infer<typeof RunMessage>;
export const TaskMessage = z.object({ ...envelope, task: z.string(), events: z.array(TaskEvent).min(1) });
export type TaskMessage = z.infer<typeof TaskMessage>;

/** The events of one decision. They are stored together or not at all. */
export type Message = RunMessage | TaskMessage;

/** Where a subject's chain stands: its last message's place in the stream, and the hash of its stored bytes. */
export interface Head {
  seq: number;
  hash: Digest;
}

export type LoggedMessage = Message & Head;

export class FormatError extends Error {
  override readonly name = "FormatError";
}

const Header = z.looseObject({ version: z.int() });

export function encodeMessage(message: Message): Uint8Array {
  return encode(message);
}

/** Stored messages are never rewritten: when the format changes, older versions are upcast here. */
export function decodeStored(bytes: Uint8Array): z.infer<typeof Header> {
  const stored = decode(Header, bytes);
  if (stored.version !== FORMAT_VERSION) {
    throw new FormatError(
      `it is in format ${stored.version} and this harness2 reads format ${FORMAT_VERSION}; upgrade harness2`,
    );
  }
  return stored;
}

export function decodeMessage(bytes: Uint8Array): Message {
  const stored = decodeStored(bytes);
  return stored.task === null ? RunMessage.parse(stored) : TaskMessage.parse(stored);
}
