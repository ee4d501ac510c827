import type { ServerHttp2Stream } from "node:http2";
import { PassThrough, type Readable, type Writable } from "node:stream";

const offered = new Map<number, { source: Readable; buffer: PassThrough; sink: Writable | undefined }>();
let last = 0;

/** Keeps a stream for the worker to join. It is read from now on, since Node drops what an ended child left unread. */
export function offer(source: Readable, sink?: Writable): number {
  const buffer = source.pipe(new PassThrough());
  source.on("error", () => buffer.end());
  sink?.on("error", () => sink.destroy());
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
