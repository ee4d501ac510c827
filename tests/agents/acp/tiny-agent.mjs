// An ACP agent that harness2 does not know, written against the wire and not the SDK. Its model's answers are its
// orders, as JSON: say, think, ask for a permission, send any request, exit or stop. Its argument names a fault.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [fault] = process.argv.slice(2);
const { env } = process;
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (sessionUpdate, more) =>
  send({ method: "session/update", params: { sessionId: "s", update: { sessionUpdate, ...more } } });
const chunks = (kind, text) => {
  for (const piece of text.match(/.{1,3}/gs)) update(kind, { content: { type: "text", text: piece } });
};
const waiting = new Map();
const request = (method, params) =>
  new Promise((resolve) => {
    const id = `r${waiting.size}`;
    waiting.set(id, resolve);
    send({ id, method, params: { sessionId: "s", ...params } });
  });
let isSignedIn = !fault?.startsWith("auth");
let offered;

async function orders(messages) {
  const { url, key } = env.TINY_CONFIG
    ? JSON.parse(readFileSync(env.TINY_CONFIG, "utf8"))
    : { url: env.OPENAI_BASE_URL, key: env.OPENAI_API_KEY };
  const answer = await fetch(`${url}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify({ model: "its-own-default", messages }),
  });
  return answer.ok ? JSON.parse((await answer.json()).choices[0].message.content) : {};
}

async function ask(tools) {
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
  for (const [index, tool] of tools.entries()) {
    const toolCallId = `t${index}`;
    update("tool_call", { toolCallId, title: "a tool", ...tool });
    const { result } = await request("session/request_permission", { toolCall: { toolCallId }, options });
    update("tool_call_update", {
      toolCallId,
      status: "completed",
      title: null,
      content: [],
      rawOutput: result.outcome.optionId,
    });
  }
}

async function turn({ prompt }) {
  if (fault === "unmetered") return chunks("agent_message_chunk", "I asked elsewhere.") ?? "end_turn";
  const messages = [{ role: "user", content: prompt[0].text }];
  while (true) {
    const order = await orders(messages);
    if (order.think) chunks("agent_thought_chunk", order.think);
    if (order.say) chunks("agent_message_chunk", order.say);
    if (order.ask) await ask(order.ask);
    if (order.begin) update("tool_call", { toolCallId: "open", title: order.begin, kind: "execute" });
    if (order.exit !== undefined) process.stderr.write("out of luck\n", () => process.exit(order.exit));
    if (order.begin) await new Promise(() => {});
    if (!order.more) return order.stop ?? "end_turn";
    const answered = order.request && (await request(...order.request));
    messages.push({ role: "user", content: JSON.stringify({ answered, offered, env }) });
  }
}

const METHODS = {
  initialize({ clientCapabilities }) {
    offered = clientCapabilities;
    const authMethods = [
      { id: "browser", name: "" },
      ...(fault === "auth-by-key" ? [{ id: "api-key", name: "" }] : []),
    ];
    return { protocolVersion: fault === "newer" ? 7 : 1, agentInfo: { name: "tiny", version: "1.2.3" }, authMethods };
  },
  authenticate({ methodId }) {
    isSignedIn = methodId === "api-key";
    return {};
  },
  "session/new": () => ({ sessionId: "s" }),
  "session/prompt": async (params) => ({ stopReason: await turn(params) }),
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, ...answer } = JSON.parse(line);
  if (fault === "garbage" || fault === "mute") {
    console.log('Welcome!\n{"half\n[1]\nnull\n{"jsonrpc":"2.0","id":99,"result":{}}');
    update("from_the_future", {});
    update("tool_call", { toolCallId: 5 });
  }
  if (fault === "mute") return;
  if (!method) return waiting.get(id)(answer);
  if (method === "session/new" && !isSignedIn) return send({ id, error: { code: -32000, message: "Log in first" } });
  send({ id, result: await METHODS[method](params) });
});
