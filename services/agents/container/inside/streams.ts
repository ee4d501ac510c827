import type { ServerHttp2Stream } from "node:http2";
import { finished, PassThrough, type Readable, type Writable } from "node:stream";
import { PASSED_OVER } from "./protocol.ts";

const offered = new Map<number, { source: Readable; buffer: PassThrough; sink: Writable | undefined }>();
let last = 0;

/** One stream that breaks ends nothing else. The worker logs this. */
export function passOver({ message }: Error): void {
  console.error(`${PASSED_OVER}${message}`);
}

/** Keeps a stream for the worker to join. It is read from now on, since Node drops what an ended child left unread. */
export function offer(source: Readable, sink?: Writable): number {
  const buffer = source.pipe(new PassThrough());
  // A connection that is reset ends as one that is closed does, with all that it had sent.
  finished(source, () => buffer.end());
  sink?.on("error", passOver);
  offered.set(++last, { source, buffer, sink });
  return last;
}

export function join(id: number, stream: ServerHttp2Stream): void {
  const found = offered.get(id);
  if (!found) throw new Error(`there is no stream ${id}`);
  offered.delete(id);
  const { source, buffer, sink } = found;
  stream.respond();
  buffer.pipe(stream);

  if (sink) stream.pipe(sink).on("close", () => stream.resume());
  stream.on("close", () => {
    source.destroy();
    sink?.end();
  });
}
