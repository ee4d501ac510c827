// The client's end of the protocol, over a program's stdin and the lines that it prints.
import { PassThrough } from "node:stream";
import { type AnyMessage, type ClientConnection, client, methods } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { Step } from "../../../events/trajectory.ts";
import type { AgentCall } from "../agent.ts";
import type { CliReport, EventReader } from "../cli/adapter.ts";
import { workdirOf } from "../sandbox/sandbox.ts";
import { answerTo } from "./permissions.ts";
import { Transcript } from "./transcript.ts";

const Message = z.looseObject({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
});
const Updated = z.object({ update: z.unknown() });

/**
 * Updates are read here and not by the SDK, which would read on while a step is being recorded. It also prints what it
 * does not expect, so it gets only requests and the answers to its own.
 */
export class AcpPeer implements EventReader {
  readonly input = new PassThrough();
  readonly transcript: Transcript;
  readonly connection: ClientConnection;
  readonly #asked = new Set<unknown>();
  #incoming: ReadableStreamDefaultController<AnyMessage> | undefined;

  constructor(call: AgentCall) {
    this.transcript = new Transcript(workdirOf(call));
    const readable = new ReadableStream<AnyMessage>({
      start: (controller) => {
        this.#incoming = controller;
      },
      cancel: () => {
        this.#incoming = undefined;
      },
    });
    const writable = new WritableStream<AnyMessage>({
      write: (message) => {
        if ("method" in message && "id" in message) this.#asked.add(message.id);
        this.input.write(`${JSON.stringify(message)}\n`);
      },
    });
    // There is no handler for files or terminals, which would act outside the sandbox. The SDK refuses such requests.
    this.connection = client({ name: "harness2" })
      .onRequest(methods.client.session.requestPermission, ({ params }) =>
        answerTo(params, this.transcript.withNews(params.toolCall), call),
      )
      .connect({ readable, writable });
  }

  read(json: unknown): Step[] {
    const message = Message.safeParse(json).data;
    if (message?.method === methods.client.session.update)
      return this.transcript.read(Updated.safeParse(message.params).data?.update);
    if (message?.id !== undefined && (message.method || this.#asked.delete(message.id)))
      this.#incoming?.enqueue(message as AnyMessage);
    return [];
  }

  underWay(): Step[] {
    return this.transcript.underWay();
  }

  async rest(report: CliReport): Promise<Step[]> {
    this.#incoming?.close();
    const steps = this.transcript.rest();
    report.reply = this.transcript.reply;
    return steps;
  }
}
