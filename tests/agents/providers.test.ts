import { test } from "uvu";
import * as assert from "uvu/assert";
import { findEndpoint } from "../../services/agents/builtin/endpoint.ts";
import { PROVIDERS, parseModel } from "../../services/agents/providers.ts";
import { loadAgent } from "../../services/agents/registry.ts";
import { Secrets } from "../../services/base/secrets/secrets.ts";
import { FORMATS } from "../support/model-formats.ts";
import { KEY, REAL_MODELS, runBuiltin, USD_PER_REQUEST } from "./builtin-calls.ts";

const WIRES = [
  ["anthropic/claude-x", "anthropic", "ANTHROPIC_API_KEY", "x-api-key", '"effort":"high"', "max_tokens"],
  ["openai/m", "chat", "OPENAI_API_KEY", "authorization", '"reasoning_effort":"high"', "max_tokens"],
  ["google/gemini-3-pro", "gemini", "GEMINI_API_KEY", "x-goog-api-key", '"thinkingLevel":"high"', "maxOutputTokens"],
  [
    "vertex/gemini-2.5-pro",
    "gemini",
    "GOOGLE_VERTEX_API_KEY",
    "x-goog-api-key",
    '"thinkingBudget":24576',
    "maxOutputTokens",
  ],
  ["bedrock/openai.m", "bedrock", "AWS_BEARER_TOKEN_BEDROCK", "authorization", '"effort":"high"', "maxTokens"],
  ["azure/mine", "responses", "AZURE_API_KEY", "api-key", '"effort":"high"', "max_output_tokens"],
  ["openai-compatible/org/model", "chat", "MY_KEY", "authorization", '"reasoning_effort":"high"', "max_tokens"],
];

for (const [model, format, variable, header, effort, limitField] of WIRES) {
  const apiKeyEnv = variable === "MY_KEY" ? variable : undefined;
  const options = {
    settings: { model, apiKeyEnv, effort: "high", maxOutputTokens: 777 },
    environment: { [variable]: KEY },
  };

  test(`${model}: reads, writes and answers, with its key, effort and output limit`, async () => {
    const { ending, reply, spend, requests, read } = await runBuiltin(
      ({ toolResults }) =>
        [
          { text: "Looking.", tool: "read", args: { path: "input/a.txt" } },
          { tool: "write", args: { path: "output/b.txt", content: toolResults[0] } },
          { text: "Copied." },
        ][toolResults.length],
      { ...options, files: { "input/a.txt": "café 42" } },
    );
    assert.equal([ending, reply, read("output/b.txt")], [{ kind: "finished" }, "Copied.", "café 42"]);
    assert.equal([spend.inputTokens, spend.outputTokens, spend.unknown], [3000, 150, false]);
    assert.is(spend.usd.toFixed(6), (3 * USD_PER_REQUEST).toFixed(6));
    const [first] = requests;
    assert.is(first.format, format);
    assert.match(first.path + first.raw, parseModel(model).name);
    assert.match(first.headers[header], KEY);
    assert.match(first.raw, effort);
    assert.match(first.raw, `"${limitField}":777`);
  });

  test(`${model}: a refused key is a credentials failure that does not repeat the key`, async () => {
    const { ending, spend, requests } = await runBuiltin([{ status: 401, message: `bad key ${KEY}` }], options);
    assert.equal([ending.failure, requests.length, spend.usd, spend.unknown], ["credentials", 1, 0, false]);
    assert.match(ending.message, variable);
    assert.not.match(ending.message, KEY);
  });

  test(`${model}: an unknown tool and wrong arguments go back to the model`, async () => {
    const calls = [{ tool: "fly" }, { tool: "read", args: { path: 7 } }];
    const { ending, requests } = await runBuiltin([{ calls }, { text: "Sorry." }], options);
    assert.is(ending.kind, "finished");
    assert.is(requests[1].toolResults.length, 2);
    assert.match(requests[1].toolResults[0], 'no tool named "fly"');
    assert.match(requests[1].toolResults[1], "do not fit read");
  });
}

test("OpenAI's own address gets the responses API, and is asked to store nothing", async () => {
  const { baseUrl } = PROVIDERS.openai;
  try {
    const { reply, spend, requests } = await runBuiltin(
      [{ tool: "read", args: { path: "input/a" } }, { text: "Hi." }],
      {
        settings: { model: "openai/gpt-5", effort: "low" },
        files: { "input/a": "café" },
        before: (_, server) => Object.assign(PROVIDERS.openai, { baseUrl: server.baseUrl }),
      },
    );
    const { format, body, toolResults } = requests[1];
    assert.equal([reply, format, toolResults], ["Hi.", "responses", ["café"]]);
    assert.equal([body.store, body.reasoning.effort, spend.usd], [false, "low", 2 * USD_PER_REQUEST]);
  } finally {
    PROVIDERS.openai.baseUrl = baseUrl;
  }
});

test("the API is the one that the model needs, unless the setting names one", async () => {
  for (const [model, api, format] of [
    ["openai/gpt-5.2", undefined, "chat"],
    ["openai/gpt-5.4-mini", undefined, "responses"],
    ["openai/gpt-5-codex", undefined, "responses"],
    ["openai-compatible/gpt-6", undefined, "responses"],
    ["openai-compatible/openai/gpt-5.6", undefined, "chat"],
    ["openai-compatible/gpt-oss-120b", undefined, "chat"],
    ["openai-compatible/m", "responses", "responses"],
    ["azure/mine", "chat", "chat"],
  ]) {
    const { reply, requests } = await runBuiltin([{ text: "Hi." }], { settings: { model, api, effort: "low" } });
    assert.equal([reply, requests[0].format], ["Hi.", format], model);
    assert.match(requests[0].raw, /effort":"low"/, model);
  }
  const { ending } = await runBuiltin([{ text: "Hi." }], { settings: { model: "openai/gpt-5.6", api: "chat" } });
  assert.match(ending.message, /Function tools.*set "api: responses"$/);
});

test("effort turns each Claude's thinking on in the way that it takes, within the output limit", async () => {
  const budget = (budget_tokens) => ({ type: "enabled", budget_tokens });
  for (const [name, maxOutputTokens, expected] of [
    ["claude-sonnet-4-6", undefined, { limit: 128_000, effort: "high", thinking: { type: "adaptive" } }],
    ["claude-opus-5-5", 900, { limit: 900, effort: "high", thinking: { type: "adaptive" } }],
    ["claude-haiku-4-5", undefined, { limit: 64_000, effort: undefined, thinking: budget(24_576) }],
    ["claude-sonnet-4-20250514", 4_000, { limit: 4_000, effort: undefined, thinking: budget(2_000) }],
  ]) {
    for (const model of [`anthropic/${name}`, `bedrock/us.anthropic.${name}-v1:0`]) {
      const settings = { model, effort: "high", maxOutputTokens };
      const { reply, requests } = await runBuiltin([{ tool: "list" }, { text: "Hi." }], { settings });
      const { format, body, raw } = requests[1];
      assert.equal([reply, FORMATS[format].options(body)], ["Hi.", expected], model);
      assert.match(raw, "signed:", model);
    }
  }
});

test("each model gets its signed thinking back, and the spend is what the server billed", async () => {
  const price = { input: 3, output: 15, cacheRead: 0.3 };
  const read = { tool: "read", args: { path: "input/a" }, reasoningTokens: 4_000 };
  for (const model of [...REAL_MODELS, "openai-compatible/grok-4"]) {
    for (const plain of model.startsWith("openai-compatible") ? [false, true] : [false]) {
      const script = [read, read, { text: "Hi." }].map((step) => ({ ...step, plain }));
      const options = {
        settings: { model, price },
        files: { "input/a": "word ".repeat(5_000) },
        server: { measure: true },
      };
      const { ending, spend, served, requests } = await runBuiltin(script, options);
      const { input, cacheRead, cacheWrite, output } = served;
      const billed = (input - cacheRead - cacheWrite) * 3 + cacheRead * 0.3 + cacheWrite * 3.75 + output * 15;
      assert.equal([ending, requests.length], [{ kind: "finished" }, 3], model);
      assert.equal([spend.inputTokens, spend.outputTokens], [input, output], model);
      assert.ok(Math.abs(spend.usd - billed / 1e6) < 1e-9, model);
      assert.is(requests[2].raw.match(/signed:/g)?.length, /claude|gemini/.test(model) ? 2 : undefined, model);
    }
  }
});

test("Bedrock signs with the call's AWS keys, and repeats none of them", async () => {
  const environment = {
    AWS_ACCESS_KEY_ID: "MADEUPKEYID01",
    AWS_SECRET_ACCESS_KEY: "made-up-secret",
    AWS_SESSION_TOKEN: "made-up-session",
  };
  const script = [
    { tool: "bash", args: { command: "env" } },
    { status: 403, message: `expired: ${Object.values(environment)}` },
  ];
  const settings = { model: "bedrock/x", apiKeyEnv: undefined };
  const { ending, requests, uses } = await runBuiltin(script, { settings, environment });
  const { authorization, "x-amz-security-token": token } = requests[0].headers;
  assert.match(authorization, /^AWS4-HMAC-SHA256 Credential=MADEUPKEYID01\/\d+\/eu-west-1\/bedrock\//);
  assert.equal([token, ending.failure], ["made-up-session", "credentials"]);
  assert.match(ending.message, "check AWS_ACCESS_KEY_ID");
  assert.not.match(ending.message + uses[0].output, /MADEUP|made-up/);
});

test("the clouds' addresses come from the call's environment, and their keys are secrets", () => {
  const environment = { AWS_DEFAULT_REGION: "us-east-2", AZURE_RESOURCE_NAME: "shop", MY_KEY: KEY };
  const urlOf = (settings) => findEndpoint({ apiKeyEnv: "MY_KEY", ...settings }, environment).baseUrl;
  assert.is(urlOf({ model: "bedrock/x" }), "https://bedrock-runtime.us-east-2.amazonaws.com");
  assert.is(urlOf({ model: "azure/x" }), "https://shop.openai.azure.com/openai/v1");
  assert.is(urlOf({ model: "azure/x", baseUrl: "https://a.example" }), "https://a.example/openai/v1");
  const names = Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables);
  for (const name of [...names, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"]) {
    assert.not.match(new Secrets({ [name]: KEY }, []).maskText(KEY), KEY, name);
  }
});

test("a bare host gets the API's version, and a compatible server may go without a key", async () => {
  const bare = await runBuiltin([{ text: "Hi." }], {
    settings: { model: "anthropic/claude-x" },
    before: ({ call }, server) => Object.assign(call.settings, { baseUrl: server.url }),
  });
  assert.is(bare.requests[0].path, "/v1/messages");
  const keyless = await runBuiltin([{ text: "Hi." }], { settings: { apiKeyEnv: undefined } });
  assert.equal([keyless.reply, keyless.requests[0].headers.authorization], ["Hi.", undefined]);
});

test("a key in this process's environment is not the call's", async () => {
  process.env.STRAY_TEST_KEY = KEY;
  const { ending, requests } = await runBuiltin([{ text: "Hi." }], { settings: { apiKeyEnv: "STRAY_TEST_KEY" } });
  delete process.env.STRAY_TEST_KEY;
  assert.equal([ending.failure, requests.length], ["credentials", 0]);
});

test("what is missing is named in one line with the fix", async () => {
  const agent = await loadAgent("builtin");
  const missing = (settings, environment) =>
    agent.missing({ env: [], sandbox: "none", ...settings }, { PATH: process.env.PATH, ...environment });
  assert.equal(await missing({ model: "google/x" }, { GOOGLE_API_KEY: KEY }), []);
  for (const [settings, environment, expected] of [
    [{}, {}, "no model is set"],
    [{ model: "claude" }, {}, "PROVIDER/NAME"],
    [{ model: "openai/" }, {}, "PROVIDER/NAME"],
    [{ model: "anthropic/x" }, { ANTHROPIC_API_KEY: " " }, "ANTHROPIC_API_KEY is not set"],
    [{ model: "openai/x" }, { OPENAI_API_KEY: "one\ntwo" }, "copy the key again"],
    [{ model: "vertex/x" }, {}, "GOOGLE_CLOUD_PROJECT"],
    [{ model: "bedrock/x" }, { AWS_BEARER_TOKEN_BEDROCK: KEY }, "AWS_REGION"],
    [{ model: "bedrock/x" }, { AWS_BEARER_TOKEN_BEDROCK: KEY, AWS_REGION: "a.example/" }, "AWS_REGION"],
    [{ model: "bedrock/x" }, { AWS_REGION: "us-east-1", AWS_PROFILE: "work" }, "profiles and roles are not read"],
    [
      { model: "bedrock/x" },
      { AWS_REGION: "r", AWS_SECRET_ACCESS_KEY: KEY, AWS_SESSION_TOKEN: KEY },
      "AWS_ACCESS_KEY_ID",
    ],
    [{ model: "azure/x" }, {}, "AZURE_API_KEY is not set"],
    [{ model: "azure/x" }, { AZURE_OPENAI_API_KEY: KEY }, "AZURE_RESOURCE_NAME"],
    [{ model: "openai-compatible/x" }, {}, "baseUrl"],
    [{ model: "openai-compatible/x", baseUrl: "localhost:8080" }, {}, "baseUrl"],
  ]) {
    const problems = await missing(settings, environment);
    assert.is(problems.length, 1, expected);
    assert.match(problems[0], expected);
  }
});

test("Gemini 2.5 is given its effort in tokens, also under an alias", async () => {
  const settings = { model: "google/team-gemini-2.5-pro", effort: "low" };
  const { requests } = await runBuiltin([{ text: "Done." }], { settings });
  assert.match(requests[0].raw, '"thinkingBudget":1024');
});

test.run();
