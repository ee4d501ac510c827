import { PassThrough } from "node:stream";
import { z } from "zod";
import { jsonIn } from "../../../base/failures.ts";
import { messageOf } from "../../../base/user-error.ts";
import type { AgentCall } from "../../agent.ts";
import { Excerpt } from "../../process/excerpt.ts";
import { howItEnded } from "../../process/process-ending.ts";
import { runProcess } from "../../process/run-process.ts";
import { type Surroundings, shellRequest } from "../shell.ts";

export const MAX_MCP_MESSAGE_BYTES = 16 * 2 ** 20;
const STDERR_KEPT = { headChars: 0, tailChars: 600 };
const METHOD_NOT_FOUND = -32_601;

const Message = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** A program that speaks JSON-RPC, one message to a line. Its errors read as the rest of a sentence about it. */
export class StdioPeer {
  readonly #input = new PassThrough();
  readonly #stop = new AbortController();
  readonly #waiting = new Map<string | number, (answer: z.infer<typeof Message>) => void>();
  /** Resolves to how it ended, once nothing that it started is left. */
  readonly #ended: Promise<string>;
  #lastId = 0;
  #line = "";
  #lineBytes = 0;

  constructor(call: AgentCall, script: string, surroundings: Surroundings) {
    const stderr = new Excerpt(STDERR_KEPT);
    this.#ended = runProcess(
      { ...call, signal: AbortSignal.any([call.signal, this.#stop.signal]) },
      {
        ...shellRequest(script, surroundings),
        input: this.#input,
        timeoutSeconds: undefined,
        onStdout: (text) => this.#take(text),
        onStderr: (text) => stderr.add(text),
      },
    ).then((end) => [howItEnded(end), stderr.text.trim()].filter(Boolean).join(": "), messageOf);
  }

  async request(method: string, params: object, timeoutMs: number): Promise<unknown> {
    const id = ++this.#lastId;
    let timer: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.set(id, ({ result, error }) =>
          error ? reject(new Error(`answered: ${error.message}`)) : resolve(result),
        );
        this.#ended.then((how) => reject(new Error(how)));
        timer = setTimeout(() => {
          this.notify("notifications/cancelled", { requestId: id });
          reject(new Error("did not answer in time"));
        }, timeoutMs);
        this.#send({ id, method, params });
      });
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(id);
    }
  }

  notify(method: string, params?: object): void {
    this.#send({ method, params });
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#ended;
  }

  #send(message: object): void {
    this.#input.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** What this throws ends the program. */
  #take(text: string): void {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) this.#endLine();
      this.#line += piece;
      this.#lineBytes += Buffer.byteLength(piece);
      if (this.#lineBytes > MAX_MCP_MESSAGE_BYTES)
        throw new Error(`was stopped for a message of more than ${MAX_MCP_MESSAGE_BYTES / 2 ** 20} MiB`);
    }
  }

  /** A line that is no message is passed over, since many servers print a banner. */
  #endLine(): void {
    const { data: message } = Message.safeParse(jsonIn(this.#line));
    [this.#line, this.#lineBytes] = ["", 0];
    if (message?.id === undefined) return;
    const { id, method } = message;
    if (!method) this.#waiting.get(id)?.(message);
    else if (method === "ping") this.#send({ id, result: {} });
    else this.#send({ id, error: { code: METHOD_NOT_FOUND, message: "Method not found" } });
  }
}
