import { randomUUID } from "node:crypto";
import { execa } from "execa";
import { UserError } from "../../../services/base/user-error.ts";
import { freePort } from "../../support/ports.ts";
import { until } from "../../support/wait.ts";

const CONTEXT_TOKENS = 8_192;
const LOAD_LIMIT_MS = 300_000;
const QUOTED_LINES = 3;

/** llama.cpp's server on loopback, with a key of its own. It ends with this process at the latest. */
export async function startLlamaServer({ server, model, threads }) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const key = randomUUID();
  const options = { model, port, threads, host: "127.0.0.1", "ctx-size": CONTEXT_TOKENS, parallel: 1, seed: 1 };
  const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = execa(server, [...flags, "--jinja", "--metrics"], { env: { LLAMA_API_KEY: key }, reject: false });
  let ended: string | undefined;
  child.then(({ code, stderr }) => {
    ended = code ? `cannot start it (${code})` : stderr.trim().split("\n").slice(-QUOTED_LINES).join(" ");
  });
  const get = (path) => fetch(`${url}${path}`, { headers: { authorization: `Bearer ${key}` } });
  async function isReady() {
    if (ended !== undefined) throw new UserError(`${server}: ${ended}; check --server and --model`);
    return (await get("/health").catch(() => undefined))?.ok;
  }
  await until(isReady, "the model to load", LOAD_LIMIT_MS);
  return {
    baseUrl: `${url}/v1`,
    key,
    /** By the server's own count. */
    async outputTokens() {
      return Number(/^llamacpp:tokens_predicted_total (\S+)/m.exec(await (await get("/metrics")).text())?.[1]);
    },
    async close() {
      child.kill();
      await child;
    },
  };
}
