// A harness's MCP servers, as tools of the solver.
import type { JSONSchema7 } from "ai";
import { z } from "zod";
import { digestOf } from "../../../../events/digest.ts";
import { quoted } from "../../../base/shell-quoting.ts";
import { messageOf } from "../../../base/user-error.ts";
import { oneLine, startOf } from "../../../base/wording.ts";
import { type McpServer, withVariables } from "../../../harness/loaded/mcp-servers.ts";
import type { AgentCall } from "../../agent.ts";
import { processEnvironment } from "../../process/environment.ts";
import { folderVariables, type Surroundings } from "../shell.ts";
import type { Tool } from "../tools.ts";
import { shownResult } from "./result.ts";
import { StdioPeer } from "./stdio-peer.ts";

export const MAX_MCP_START_SECONDS = 30;
export const MAX_MCP_CALL_SECONDS = 300;
/** OpenAI takes 128 tools in a request. */
export const MAX_MCP_TOOLS = 120;
/** The strictest provider's limit. */
const TOOL_NAME_CHARS = 64;
const DIGEST_CHARS = 8;
const DESCRIPTION_CHARS = 2_048;
const NOTE_CHARS = 1_000;

const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "harness2", version: "1" } };
const Greeting = z.object({
  capabilities: z.object({ tools: z.unknown().optional() }),
  instructions: z.string().nullish(),
});
const Listed = z.object({ name: z.string(), description: z.string().nullish(), inputSchema: z.looseObject({}) });
const Page = z.object({ tools: z.array(Listed), nextCursor: z.string().nullish() });

export class McpServers {
  readonly tools: Tool[] = [];
  /** What the servers say of their own use. */
  readonly instructions: string[] = [];
  readonly #peers: StdioPeer[] = [];

  constructor(
    private readonly call: AgentCall,
    private readonly surroundings: Surroundings,
  ) {}

  /** They start together, and are noted and offered in their order. One that fails is left out. */
  async start(servers: McpServer[]): Promise<void> {
    const started = await Promise.all(servers.map((server) => this.#connect(server).catch(messageOf)));
    for (const [index, server] of started.entries()) {
      const name = servers[index]?.name;
      if (typeof server === "string") {
        await this.#note(`The solver has no tools from the MCP server ${name}, which ${server}`);
        continue;
      }
      const room = MAX_MCP_TOOLS - this.tools.length;
      if (server.tools.length > room)
        await this.#note(`Tools of the MCP server ${name} are left out: the solver takes ${MAX_MCP_TOOLS} in all.`);
      this.tools.push(...server.tools.slice(0, room));
      if (server.instructions)
        this.instructions.push(`From the MCP server ${name}:\n${startOf(server.instructions, DESCRIPTION_CHARS)}`);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#peers.map((peer) => peer.close()));
  }

  async #connect(declared: McpServer) {
    if (declared.url) throw new Error("is remote. The built-in agent calls servers only over stdio.");
    if (declared.command.length === 0) throw new Error(`has no command that can be read in ${declared.source}.`);
    const shared = { ...this.surroundings.variables, ...folderVariables(this.call, declared.plugin) };
    // Only what the solver's own shell could read: the worker's environment holds keys.
    const { server } = withVariables(declared, { ...processEnvironment(this.call), ...shared });
    const script = `cd -- ${quoted(server.folder || ".")} && exec -- ${server.command.map(quoted).join(" ")}`;
    const peer = new StdioPeer(this.call, script, { variables: { ...shared, ...server.variables } });
    this.#peers.push(peer);
    try {
      const { instructions, listed } = await greet(peer);
      const { onlyTools, hiddenTools = [] } = server;
      const offered = listed.filter(({ name }) => (onlyTools?.includes(name) ?? true) && !hiddenTools.includes(name));
      return { instructions, tools: offered.map((tool) => toolOf(peer, server.name, tool)) };
    } catch (error) {
      await peer.close();
      throw error;
    }
  }

  #note(text: string): Promise<void> {
    const { workspace } = this.call.folders;
    return this.call.record({ type: "note", text: oneLine(text.replaceAll(`${workspace}/`, ""), NOTE_CHARS) });
  }
}

async function greet(peer: StdioPeer) {
  const deadline = performance.now() + MAX_MCP_START_SECONDS * 1000;
  async function ask<Answer>(method: string, params: object, form: z.ZodType<Answer>): Promise<Answer> {
    const { data } = form.safeParse(await peer.request(method, params, Math.max(1, deadline - performance.now())));
    if (!data) throw new Error(`gave an answer to ${method} that does not follow the protocol.`);
    return data;
  }
  const { capabilities, instructions } = await ask("initialize", HELLO, Greeting);
  peer.notify("notifications/initialized");
  const listed: z.infer<typeof Listed>[] = [];
  let cursor: string | undefined;
  while (capabilities.tools && performance.now() < deadline) {
    const page = await ask("tools/list", { cursor }, Page);
    listed.push(...page.tools);
    if (!page.nextCursor || page.nextCursor === cursor) break;
    cursor = page.nextCursor;
  }
  return { instructions, listed };
}

function toolOf(peer: StdioPeer, server: string, { name, description, inputSchema }: z.infer<typeof Listed>): Tool {
  const full = `mcp__${server}__${name}`.replace(/[^\w-]/g, "_");
  const cut = `${full.slice(0, TOOL_NAME_CHARS - DIGEST_CHARS)}${digestOf(full).slice(-DIGEST_CHARS)}`;
  // Claude and OpenAI refuse the whole request over a tool whose arguments are not one plain object.
  const { anyOf: _anyOf, oneOf: _oneOf, allOf: _allOf, ...schema } = inputSchema;
  return {
    name: full.length > TOOL_NAME_CHARS ? cut : full,
    description: startOf(description || name, DESCRIPTION_CHARS),
    input: { properties: {}, ...schema, type: "object" } as JSONSchema7,
    async run(input, show) {
      const answer = await peer
        .request("tools/call", { name, arguments: input ?? {} }, MAX_MCP_CALL_SECONDS * 1000)
        .catch((error: unknown) => {
          throw new Error(`The MCP server ${server} ${messageOf(error)}`);
        });
      return shownResult(answer, name, show);
    },
  };
}
