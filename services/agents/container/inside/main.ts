// The supervisor: the one program of ours in a container. It ends when its stdin does, so also when the worker is killed,
// and the container ends with it. The build makes one file of this folder, which is copied in.
import { createServer, type ServerHttp2Stream } from "node:http2";
import { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { files } from "./files.ts";
import { listeners } from "./listeners.ts";
import { giveFoldersBack } from "./owners.ts";
import { processes } from "./processes.ts";
import { type AnswerOf, type Operation, REFUSED, type RequestOf } from "./protocol.ts";
import { join, passOver } from "./streams.ts";
import { findUser } from "./users.ts";

type Served = { [Name in Operation]: (request: RequestOf<Name>) => AnswerOf<Name> | Promise<AnswerOf<Name>> };

const OPERATIONS: Served = { findUser, ...processes, ...listeners, ...files };

async function serve(stream: ServerHttp2Stream, name: string): Promise<void> {
  if (!Object.hasOwn(OPERATIONS, name)) return join(Number(name), stream);
  const request = JSON.parse(await text(stream.iterator({ destroyOnReturn: false })));
  const answer = JSON.stringify(await OPERATIONS[name as Operation](request));
  stream.respond();
  stream.end(answer);
}

function refuse(stream: ServerHttp2Stream, { message, code }: NodeJS.ErrnoException): void {
  if (stream.destroyed) return;
  stream.respond({ ":status": REFUSED });
  stream.end(JSON.stringify({ message, code }));
}

/** The worker shows the last line of stderr as the reason. */
function leave(error?: Error): never {
  if (error) console.error(error.message);
  giveFoldersBack();
  process.exit();
}

// A clumsy "kill -1" of the agent's must not end the attempt, and SIGUSR1 would open Node's debugger.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP", "SIGUSR1"]) process.on(signal, () => {});
process.stdin.on("end", leave);
process.stdout.on("error", leave);
createServer()
  .on("stream", (stream: ServerHttp2Stream, headers) => {
    stream.on("error", passOver);
    serve(stream, headers[":path"]?.slice(1) ?? "").catch((error) => refuse(stream, error));
  })
  .emit("connection", Duplex.from({ readable: process.stdin, writable: process.stdout }));
