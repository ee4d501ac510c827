import { z } from "zod";
import { AgentKind, AgentSettings, ToolkitName } from "../../../events/agent.ts";
import { DEFAULT_IDLE_SECONDS } from "../../agents/call-clock.ts";
import { FIRST_OPEN_PORT, parseHostRule } from "../../agents/sandbox/hosts.ts";
import { isLoopback } from "../../base/network/proxies.ts";
import { dollarAmount, list, mapping, seconds, text, toggle, wholeNumber, word } from "../../base/parsing/fields.ts";

export const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;
export const DEFAULT_TIMEOUT_SECONDS = 2400;
export const DEFAULT_MAX_TURNS = 200;
const MAX_TURNS = 10_000;
const MAX_OUTPUT_TOKENS = 1_000_000;
/** Catches a window that is given in thousands. */
const MIN_CONTEXT_TOKENS = 2_048;
const MAX_CONTEXT_TOKENS = 100_000_000;

/** Catches an API key pasted in place of a variable's name: a key has mixed case, or a long run with no underscore. */
function isVariableName(name: string): boolean {
  return /^([A-Z_][A-Z\d_]*|[a-z_][a-z\d_]*)$/.test(name) && !/[^_]{20}/.test(name);
}

export const variableName = text.refine(isVariableName, {
  error: "must be a variable's name, such as MY_KEY, never its value; put the value in .env",
});

const baseUrl = text
  .pipe(z.url({ protocol: /^https?$/, error: "must be an address such as http://127.0.0.1:8080/v1", abort: true }))
  .refine(
    (address) => {
      const { username, password, search, hash } = new URL(address);
      return !(username || password || search || hash);
    },
    { error: "must hold no user, password or ?query; put the key in .env and name its variable in apiKeyEnv" },
  );

export const allowedHost = text
  .refine(parseHostRule, { error: 'must be host, "*.host" or host:port, with no scheme or path', abort: true })
  .refine(
    (entry) => {
      const rule = parseHostRule(entry);
      return !rule || !isLoopback(rule.host) || (rule.port ?? 0) >= FIRST_OPEN_PORT;
    },
    { error: `a loopback host needs a port from ${FIRST_OPEN_PORT} up, such as localhost:8080` },
  );

export const mount = text.refine((path) => !/^~(?!\/)|^~.*\/\.\.(\/|$)|\p{Cc}/u.test(path), {
  error: "must be a path such as ./data, /opt/tool or ~/.tool/auth.json",
});

const programName = text.regex(/^[^\s\p{Cc}]+$/u, { error: "must be a program's name, such as pandoc" });
const moduleName = text.regex(/^[a-z_]\w*(\.[a-z_]\w*)*$/i, {
  error: "must be the name that Python imports, such as docx for python-docx",
});

const commandError = { error: "must be a list of the program and its arguments, such as [node, ./my-agent.mjs]" };
const command = z.array(z.string(commandError), commandError).refine(([program]) => program?.trim(), commandError);

const anyText = z.string({ error: "must be text; put it in quotes, or after a |" });

/** A mapping whose keys the user chooses. */
function textsBy(key: z.ZodType<string, string>, example: string) {
  return z.record(key, anyText, {
    error: (issue) => (issue.code === "invalid_key" ? issue.issues[0]?.message : `must be pairs such as "${example}"`),
  });
}

/** The settings are stored with the run, so a key's value must not be among them. */
const variables = textsBy(variableName, "MY_URL: $HARNESS2_GATEWAY_URL/v1").check(({ value, issues }) => {
  for (const [name, given] of Object.entries(value)) {
    if (!/(^|_)(KEY|TOKEN|SECRET|PASSWORD)$/i.test(name) || given.includes("HARNESS2_GATEWAY_KEY")) continue;
    const message = "would store a secret with the run; write $HARNESS2_GATEWAY_KEY, or name the variable in env";
    issues.push({ code: "custom", path: [name], input: undefined, message });
  }
});

const homePath = text
  .transform((path) => path.replace(/^~\//, ""))
  .refine((path) => !/(^|\/)\.{0,2}(\/|$)|\p{Cc}/u.test(path), {
    error: "must be a file's path in the agent's home, such as .config/agent.json",
  });

export const PriceEntry = mapping({
  input: dollarAmount.describe("Dollars per million tokens sent; required"),
  output: dollarAmount.describe("Dollars per million tokens of answer; required"),
  cacheRead: dollarAmount.describe("The same, for tokens read from the cache (default: `input`)"),
  cacheWrite: dollarAmount.describe("The same, for tokens written to the cache (default: a quarter more than `input`)"),
}).pipe(
  z.looseObject({
    input: z.number({ error: "is missing; give dollars per million tokens" }),
    output: z.number({ error: "is missing; give dollars per million tokens" }),
  }),
);

/** An agent as the settings file gives it, before defaults. */
export const AgentEntry = mapping({
  kind: word(AgentKind.options).describe(
    "The kind of agent (default: `command` if there is a command, else `builtin`)",
  ),
  model: text.describe("`PROVIDER/MODEL`; for a command agent it only picks the price"),
  effort: word(AgentSettings.shape.effort.unwrap().options).describe(
    "Turns reasoning on, at this level; refused for a model that cannot reason",
  ),
  maxOutputTokens: wholeNumber(1, MAX_OUTPUT_TOKENS).describe(
    "The limit on one answer; refused for Codex (default: the model's)",
  ),
  contextWindow: wholeNumber(MIN_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS).describe(
    "The tokens that the model can hold (default: the model's, where it is known)",
  ),
  baseUrl: baseUrl.describe("The API's address, with no user, password or query (default: the provider's)"),
  api: word(AgentSettings.shape.api.unwrap().options).describe(
    "Which of OpenAI's APIs is used; Codex has only `responses` (default: by the provider and the model's name)",
  ),
  apiKeyEnv: variableName.describe("The name of the variable that holds the key (default: the provider's usual one)"),
  command: command.describe("The program of a command or ACP agent, and its arguments"),
  variables: variables.describe("An ACP agent's own variables; stored with the run"),
  homeFiles: textsBy(homePath, ".config/agent.json: TEXT").describe(
    "Files to write in an ACP agent's home, by path; stored with the run",
  ),
  env: list(variableName).describe("The names of the variables that its processes may see"),
  allowHosts: list(allowedHost).describe('What its processes may reach: `host`, `"*.host"` or `host:port`'),
  mounts: list(mount).describe("Paths that its processes may read"),
  toolkit: word(ToolkitName.options).describe(
    "Gives it that benchmark's Python packages (default: the benchmark's, for solver and improver)",
  ),
  needs: mapping({
    programs: list(programName).describe("Programs that must be on PATH in its sandbox"),
    python: list(moduleName).describe("Modules that `python3` must find there"),
  }),
  timeoutSeconds: seconds(0.1, MAX_TIMEOUT_SECONDS).describe(
    `The deadline of one call (default: ${DEFAULT_TIMEOUT_SECONDS}, or for a solver the benchmark's)`,
  ),
  idleSeconds: seconds(0.1, MAX_TIMEOUT_SECONDS).describe(
    `How long a request to the model may be silent before it is sent again (default: ${DEFAULT_IDLE_SECONDS})`,
  ),
  maxTurns: wholeNumber(1, MAX_TURNS).describe(`Requests to the model in one call (default: ${DEFAULT_MAX_TURNS})`),
  maxUsd: dollarAmount.describe("The most that one call may spend; a model needs a price for this"),
  price: PriceEntry.describe("Replaces the model's entry in `prices`"),
  gateway: toggle.describe("`false` lets an agent CLI or ACP agent sign in by itself (default: `true`)"),
});
export type AgentEntry = z.output<typeof AgentEntry>;
