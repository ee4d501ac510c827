// A scripted model on loopback. It speaks OpenAI chat, OpenAI responses, Anthropic and Gemini, streamed or not.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { text as readText } from "node:stream/consumers";
import { FORMATS, USAGE } from "./model-formats.ts";

export { USAGE };

export interface ModelRequest {
  format: keyof typeof FORMATS;
  path: string;
  headers: IncomingHttpHeaders;
  system: string;
  /** The first user message. */
  prompt: string;
  messages: { role: "user" | "assistant" | "tool"; text: string }[];
  toolResults: string[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The body as sent, and parsed. */
  raw: string;
  body: Record<string, unknown>;
}

export interface ModelStep {
  text?: string;
  /** One tool call; `calls` makes several. A string as `args` is sent as it is, where the format allows. */
  tool?: string;
  args?: unknown;
  /** The tool's group, in OpenAI responses. */
  namespace?: string;
  calls?: { tool: string; args: unknown }[];
  /** Null reports none. */
  usage?: { input: number; output: number; cacheRead?: number; cacheWrite?: number } | null;
  /** The answer stopped at the output limit. */
  truncated?: boolean;
  /** The reason for stopping, in the format's own words. Not for OpenAI responses. */
  finish?: string;
  /** Refuses with this HTTP status, and with `headers` and the error's `message` and `code` if given. */
  status?: number;
  headers?: Record<string, string>;
  message?: string;
  code?: string;
  /** Never answers. */
  hang?: boolean;
  /** Drops the connection half-way through the answer. */
  cut?: boolean;
}

export type ModelScript = (request: ModelRequest) => ModelStep | Promise<ModelStep>;

/** Plays the step whose index is the number of tool results so far, and then repeats the last. */
export function inOrder(...steps: ModelStep[]): ModelScript {
  return ({ toolResults }) => steps[Math.min(toolResults.length, steps.length - 1)];
}

/** `baseUrl` suits every provider's setting of that name. */
export async function startModelServer(script: ModelScript) {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const request = normalise(incoming, await readText(incoming));
      if (!request) return refuse(response, { status: 404 });
      const id = `answer-${requests.push(request)}`;
      play(response, request, await script(request), id);
    } catch (error) {
      refuse(response, { status: 400, message: `the scripted model threw: ${error.stack}` });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    baseUrl: `${url}/v1`,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function normalise({ url, headers }, raw: string): ModelRequest | undefined {
  const [path] = url.split("?");
  const format = Object.keys(FORMATS).find((name) => FORMATS[name].path.test(path));
  if (!format) return undefined;
  const body = JSON.parse(raw);
  const all = FORMATS[format].messages(body);
  const textsOf = (role) => all.filter((message) => message.role === role).map((message) => message.text);
  return {
    format,
    path,
    headers,
    system: textsOf("system").filter(Boolean).join("\n"),
    prompt: textsOf("user")[0] ?? "",
    messages: all.filter((message) => message.role !== "system"),
    toolResults: textsOf("tool"),
    tools: FORMATS[format].tools(body),
    raw,
    body,
  };
}

function play(response, request: ModelRequest, step: ModelStep, id: string) {
  if (step.hang) return;
  if (step.status) return refuse(response, step);
  const calls = (step.calls ?? (step.tool ? [step] : [])).map(({ tool, namespace, args = {} }, index) => ({
    namespace,
    id: `${id}-call-${index}`,
    tool,
    args,
    json: typeof args === "string" ? args : JSON.stringify(args),
  }));
  const usage = step.usage === null ? undefined : (step.usage ?? USAGE);
  const { whole, events } = FORMATS[request.format].answer({ ...step, id, model: request.body.model, calls, usage });
  const streamed = request.body.stream || request.path.endsWith(":streamGenerateContent");
  const wire = streamed ? events.map(serverSentEvent).join("") : JSON.stringify(whole);
  response.writeHead(200, { "content-type": streamed ? "text/event-stream" : "application/json" });
  if (step.cut) response.write(wire.slice(0, wire.length / 2), () => response.destroy());
  else response.end(wire);
}

function serverSentEvent(event): string {
  const name = event.type ? `event: ${event.type}\n` : "";
  return `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
}

function refuse(response, { status, headers, message = `scripted status ${status}`, code }: ModelStep) {
  const type = code ?? "scripted_error";
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ type: "error", error: { type, status: type, code: code ?? status, message } }));
}
