import { once } from "node:events";
import { createServer } from "node:http";
import { findEndpoint } from "../../../services/agents/builtin/endpoint.ts";
import { openGateway } from "../../../services/agents/gateway/gateway.ts";
import { startModelServer } from "../../support/model-server.ts";
import { prepareCall } from "../calls.ts";

export const REAL_KEY = "made-up/real-key-0123456789";
const PRICE = { input: 10, output: 100, cacheRead: 1, cacheWrite: 20 };

export const OUT_OF_MONEY = { kind: "stopped", limit: "maxUsd" };
export const EVENT_STREAM = { "content-type": "text/event-stream" };
/** The scripted usage at the test's price: 600 fresh, 400 cached and 50 output tokens. */
export const ONE_ANSWER = { usd: 0.0114, unknown: false, inputTokens: 1000, outputTokens: 50 };

/** Plays a step for each request, and then repeats the last. */
export function byRequest(...steps) {
  return () => (steps.length > 1 ? steps.shift() : steps[0]);
}

const messages = (text) => [{ role: "user", content: text }];
const bearer = (key) => ({ authorization: `Bearer ${key}` });

/** How an agent program asks in each format. */
export const CLIENTS = {
  anthropic: {
    provider: "anthropic",
    path: () => "/messages?beta=true",
    body: ({ text, ...rest }) => ({ ...rest, max_tokens: 32_000, messages: messages(text) }),
    signIn: (key) => ({ "x-api-key": key }),
    limit: (body) => body.max_tokens,
  },
  chat: {
    provider: "openai-compatible",
    path: () => "/chat/completions",
    body: ({ text, ...rest }) => ({ ...rest, messages: messages(text) }),
    signIn: bearer,
    limit: (body) => body.max_tokens,
  },
  responses: {
    provider: "openai",
    path: () => "/responses",
    body: ({ text, ...rest }) => ({ ...rest, input: messages(text) }),
    signIn: bearer,
    limit: (body) => body.max_output_tokens,
  },
  gemini: {
    provider: "google",
    path: ({ model, stream }) => `/models/${model}:${stream ? "streamGenerateContent?alt=sse" : "generateContent"}`,
    body: ({ text }) => ({ contents: [{ role: "user", parts: [{ text }] }] }),
    signIn: (key) => ({ "x-goog-api-key": key }),
    limit: (body) => body.generationConfig?.maxOutputTokens,
  },
};

/** A provider whose every byte the test writes. */
async function startRawServer(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, close: () => server.close().closeAllConnections() };
}

export async function withGateway(given, use) {
  const { format = "chat", script = () => ({ text: "Hi." }), raw, server, askForSlice, project, ...settings } = given;
  const client = CLIENTS[format];
  const provider = await (raw ? startRawServer(raw) : startModelServer(script, server));
  const { call } = prepareCall({
    settings: { model: `${client.provider}/m`, baseUrl: provider.baseUrl, apiKeyEnv: "KEY", price: PRICE, ...settings },
    environment: { KEY: REAL_KEY },
    askForSlice,
    project,
  });
  const gateway = await openGateway(call, findEndpoint(call.settings, call.environment));
  function send({ text = "Hello.", model = "m", stream = true, fields, path, key = gateway.key, ...init } = {}) {
    const body = JSON.stringify({ ...client.body({ text, model, stream }), ...fields });
    const url = `${gateway.baseUrl}${path ?? client.path({ model, stream })}`;
    return fetch(url, { method: "POST", headers: client.signIn(key), body, ...init });
  }
  async function ask(options) {
    const response = await send(options);
    return { status: response.status, headers: response.headers, text: await response.text() };
  }
  try {
    await use({ gateway, send, ask, provider, requests: provider.requests });
  } finally {
    await gateway.close();
    await provider.close();
  }
}
