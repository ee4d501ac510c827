import { mkdtempSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { Duplex, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Environment } from "../../base/environment.ts";
import { hasCode } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import { messageOf } from "../../base/user-error.ts";
import type { Door } from "../sandbox/network.ts";
import type { ProcessTree } from "../sandbox/sandbox.ts";
import type { ReadyImage } from "./images.ts";
import type { Command, User } from "./inside/protocol.ts";
import type { Link } from "./link.ts";
import type { Outfit } from "./outfit.ts";
import type { RunningContainer } from "./start.ts";

const USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

type Fill = (folder: string) => Promise<void>;

async function* firstBytes(source: Readable, bytes: number): AsyncIterable<Buffer> {
  let left = bytes;
  for await (const chunk of source) {
    yield chunk.subarray(0, left);
    left -= chunk.length;
    if (left <= 0) return;
  }
}

/** A running container: its processes, its ways out, and its files. */
export class Container {
  readonly link: Link;
  readonly remove: () => Promise<void>;
  readonly #doors = new Map<string, Promise<void>>();

  constructor(
    { link, remove }: RunningContainer,
    readonly image: ReadyImage,
    readonly outfit: Outfit,
    /** A folder of the worker that the container can read and not change. */
    private readonly shown: string,
  ) {
    [this.link, this.remove] = [link, remove];
  }

  /** The image's variables under `given`. The folders of a `given` PATH come before the image's. */
  variablesWith(user: User, { PATH, ...given }: Environment): Environment {
    const { variables } = this.image;
    const set = Object.entries(given).filter(([, value]) => value !== undefined);
    const folders = [PATH, variables.PATH ?? USUAL_PATH, this.outfit.programs].filter(Boolean);
    return { HOME: user.home, ...variables, ...Object.fromEntries(set), PATH: folders.join(delimiter) };
  }

  async start(command: Command): Promise<ProcessTree> {
    const { link } = this;
    const { process, stdio, stderr } = await link.ask("start", command).catch((error) => {
      throw hasCode(error, "ENOENT", "EACCES") ? new Error("the container's image has no such program") : error;
    });
    const pipe = link.join(stdio);
    let ending: Promise<unknown> | undefined;
    return {
      stdin: pipe,
      stdout: pipe,
      stderr: link.join(stderr).end(),
      exited: link.ask("wait", { process }).catch((error) => ({ kind: "lost", reason: messageOf(error) })),
      async end() {
        // A process that is left could forge what the verifier says, so its container goes.
        ending ??= link.ask("end", { process }).catch((error) => {
          logFailure("debug", "a container's processes were not ended")(error);
          link.close();
        });
        await ending;
      },
    };
  }

  /** A door stays open for the container's later processes too, until all are closed. */
  async openDoors(doors: Door[]): Promise<void> {
    for (const door of doors) {
      const address = `${door.host} ${door.port}`;
      if (!this.#doors.has(address)) this.#doors.set(address, this.#open(door));
      await this.#doors.get(address);
    }
  }

  async closeDoors(): Promise<void> {
    if (this.#doors.size > 0) await this.link.ask("closeListeners", {});
    this.#doors.clear();
  }

  /** Makes `target` a new folder that holds what `fill` writes. */
  putFolder(target: string, fill: Fill): Promise<void> {
    return this.#copyIn("replace", target, fill);
  }

  /** The same, but what `target` holds already stays. */
  addFiles(target: string, fill: Fill): Promise<void> {
    return this.#copyIn("add", target, fill);
  }

  async #copyIn(how: "replace" | "add", target: string, fill: Fill): Promise<void> {
    const from = mkdtempSync(join(this.shown, ".harness2-"));
    await fill(from);
    await this.link.ask(how, { from, to: target });
  }

  /** Copies a regular file out. Undefined `user` is root. `sink` may refuse its size. */
  async getFile(path: string, user: User | undefined, sink: (size: number) => NodeJS.WritableStream): Promise<void> {
    const { size, stream } = await this.link.ask("read", { path, user });
    const source = this.link.join(stream).end();
    try {
      await pipeline(firstBytes(source, size), sink(size));
    } finally {
      source.destroy();
    }
  }

  /** The start of a file. */
  async textOf(path: string, maxBytes: number): Promise<string> {
    const { stream } = await this.link.ask("read", { path });
    return text(firstBytes(this.link.join(stream).end(), maxBytes));
  }

  /** An HTTP server garbles what it writes straight to an HTTP/2 stream. */
  #connection(id: number): Duplex {
    const stream = this.link.join(id);
    return Duplex.from({ readable: stream, writable: stream });
  }

  async #open({ host, port, take }: Door): Promise<void> {
    const arrivals = this.link.join(await this.link.ask("listen", { host, port })).end();
    createInterface({ input: arrivals })
      .on("line", (line) => arrivals.destroyed || take(this.#connection(Number(line))))
      .on("error", logFailure("debug", "a container's door broke"));
  }
}
