// The requests of one session, in order, and what their answers mean for the call.
import { type ClientContext, methods, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { messageOf } from "../../base/user-error.ts";
import type { Ending } from "../agent.ts";
import { failed } from "../ending.ts";

const AUTH_REQUIRED = -32_000;
/** The other ways to sign in open a browser or a terminal. */
const BY_KEY = /api.?key|env.?var/i;
const STOPS: Record<string, string> = {
  max_tokens: "it ran out of tokens",
  refusal: "its model refused to go on",
  cancelled: "it cancelled its own turn",
};

const Greeting = z.object({
  protocolVersion: z.number(),
  agentInfo: z.object({ name: z.string(), version: z.string() }).optional().catch(undefined),
  authMethods: z.array(z.object({ id: z.string(), type: z.string().catch("") })).catch([]),
});
const Opened = z.object({ sessionId: z.string() });
const Stopped = z.object({ stopReason: z.string() });
const Details = z.union([z.string(), z.object({ details: z.string() }).transform(({ details }) => details)]);

export class AcpSession {
  /** The request that it has been sent last. */
  method = "";
  agentInfo: z.infer<typeof Greeting>["agentInfo"];

  constructor(
    private readonly agent: ClientContext,
    private readonly program: string,
  ) {}

  get wasPrompted(): boolean {
    return this.method === methods.agent.session.prompt;
  }

  async open(cwd: string, provider: string): Promise<string> {
    const { protocolVersion, agentInfo, authMethods } = await this.#ask(methods.agent.initialize, Greeting, {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: { fs: { readTextFile: false, writeTextFile: false }, terminal: false },
    });
    this.agentInfo = agentInfo;
    if (protocolVersion !== PROTOCOL_VERSION)
      throw new Error(`it speaks version ${protocolVersion} of the protocol, and harness2 speaks ${PROTOCOL_VERSION}`);
    const start = async () => (await this.#ask(methods.agent.session.new, Opened, { cwd, mcpServers: [] })).sessionId;
    return start().catch(async (error: unknown) => {
      // Some agents use a key in their environment only once they are told to.
      const byKey = authMethods.filter(({ id, type }) => BY_KEY.test(`${id} ${type}`));
      const way = byKey.find(({ id }) => id.toLowerCase().includes(provider)) ?? byKey[0];
      if (!wantsSignIn(error) || !way) throw error;
      await this.#ask(methods.agent.authenticate, z.unknown(), { methodId: way.id });
      return start();
    });
  }

  async prompt(sessionId: string, text: string): Promise<Ending> {
    const params = { sessionId, prompt: [{ type: "text", text }] };
    const { stopReason } = await this.#ask(methods.agent.session.prompt, Stopped, params);
    if (stopReason === "end_turn") return { kind: "finished" };
    if (stopReason === "max_turn_requests") return { kind: "stopped", limit: "maxTurns" };
    const why = Object.hasOwn(STOPS, stopReason) ? STOPS[stopReason] : stopReason;
    return failed("error", `${this.program} stopped before it had finished: ${why}`);
  }

  failureOf(error: unknown): Ending {
    const details = error instanceof RequestError && Details.safeParse(error.data).data;
    const said = messageOf(error) + (details ? ` (${details})` : "");
    if (!wantsSignIn(error) && this.method !== methods.agent.authenticate)
      return failed("error", `${this.program} failed at ${this.method}: ${said}`);
    const fix = "give it $HARNESS2_GATEWAY_KEY in variables or homeFiles, or its own sign-in in env or mounts";
    return failed("credentials", `${this.program} wants a sign-in (${said}): ${fix}`);
  }

  async #ask<Answer>(method: string, answer: z.ZodType<Answer>, params: object): Promise<Answer> {
    this.method = method;
    const parsed = answer.safeParse(await this.agent.request(method, params));
    if (!parsed.success)
      throw new Error(`its answer has no valid ${parsed.error.issues[0]?.path[0]?.toString() ?? "result"}`);
    return parsed.data;
  }
}

function wantsSignIn(error: unknown): boolean {
  return error instanceof RequestError && error.code === AUTH_REQUIRED;
}
