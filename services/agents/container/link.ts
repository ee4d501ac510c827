import { once } from "node:events";
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from "node:http2";
import { Duplex, type Readable, type Writable } from "node:stream";
import { z } from "zod";
import { logFailure } from "../../base/logger.ts";
import { type AnswerOf, type Operation, REFUSED, type RequestOf } from "./inside/protocol.ts";

const MAX_ANSWER_BYTES = 128 * 2 ** 20;
/** With HTTP/2's own, of 64 KiB, a large file would wait for many round trips through the engine. */
const WINDOW_BYTES = 4 * 2 ** 20;

/** The supervisor answers no ping while it walks a large tree, and none at all once an agent has stopped it. */
const MAX_SILENT_SECONDS = 60;

const Nothing = z.null();
const Id = z.int();
const Size = z.number().nonnegative();

/** An agent that is root in its container can tamper with the supervisor, so no answer is trusted. */
const ANSWERS: { [Name in Operation]: z.ZodType<AnswerOf<Name>> } = {
  findUser: z.object({ uid: Id, gid: Id, home: z.string() }),
  startServices: Nothing,
  keepRunning: Nothing,
  start: z.object({ process: Id, stdio: Id, stderr: Id }),
  wait: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("exited"), code: z.int() }),
    z.object({ kind: z.literal("killed"), signal: z.string() }),
  ]),
  end: Nothing,
  listen: Id,
  closeListeners: Nothing,
  realpath: z.string(),
  walk: z.array(
    z.object({
      path: z.string(),
      kind: z.enum(["file", "folder", "other"]),
      size: Size,
      executable: z.boolean(),
      stamp: z.string(),
    }),
  ),
  read: z.object({ size: Size, stream: Id }),
  write: Nothing,
  makeFolder: Nothing,
  makeLinks: Nothing,
  replace: Nothing,
  place: z.array(z.string()),
  unplace: Nothing,
  add: Nothing,
};
const Refusal = z.object({ message: z.string(), code: z.string().optional() });

async function bodyOf(stream: Readable): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_BYTES) throw new Error("the container's answer is too long");
    chunks.push(chunk);
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}

/** The worker's end of the way to a supervisor. */
export class Link {
  readonly #session: ClientHttp2Session;

  /** `ended` rejects, with the reason, once the container has. */
  constructor(
    pipes: { readable: Readable; writable: Writable },
    private readonly ended: Promise<never>,
  ) {
    const settings = { initialWindowSize: WINDOW_BYTES };
    this.#session = connect("http://container", { createConnection: () => Duplex.from(pipes), settings });
    this.#session.on("connect", (session) => session.setLocalWindowSize(WINDOW_BYTES));
    this.#session.on("error", logFailure("debug", "the link to a container broke"));
    let isAnswered = true;
    const watch = setInterval(() => {
      if (!isAnswered || this.#session.destroyed) return this.close();
      isAnswered = false;
      this.#session.ping(() => (isAnswered = true));
    }, MAX_SILENT_SECONDS * 1000).unref();
    this.#session.once("close", () => clearInterval(watch));
  }

  /** A refusal is thrown with its `code`, as the same act would throw it here. */
  async ask<Name extends Operation>(name: Name, request: RequestOf<Name>): Promise<AnswerOf<Name>> {
    const { status, body } = await this.#exchange(name, request).catch((error) => {
      logFailure("debug", "a container did not answer")(error);
      this.#session.destroy();
      return this.ended;
    });
    if (status !== REFUSED) return ANSWERS[name].parse(body) as AnswerOf<Name>;
    const { message, code } = Refusal.parse(body);
    throw Object.assign(new Error(message), { code });
  }

  join(stream: number): ClientHttp2Stream {
    return this.#post(String(stream)).on("error", logFailure("debug", "a stream from a container broke"));
  }

  close(): void {
    this.#session.destroy();
  }

  #post(name: string): ClientHttp2Stream {
    return this.#session.request({ ":method": "POST", ":path": `/${name}` });
  }

  async #exchange(name: Operation, request: object) {
    const stream = this.#post(name).end(JSON.stringify(request));
    const [[headers], body] = await Promise.all([once(stream, "response"), bodyOf(stream)]);
    return { status: headers[":status"], body };
  }
}
