// task.toml, as Harbor 0.25.0 reads it. Of a feature that is not supported, only its presence is read.
import { parse, TomlError } from "smol-toml";
import { z } from "zod";
import { parseOrRefuse } from "../../base/parsing/fields.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { refusal } from "../../base/refusal.ts";
import { placeIn } from "../json-file.ts";
import { MAX_REQUEST_BYTES } from "../limits.ts";
import { account, boolean, float, floatOf, integer, listOf, oneOf, string, table, tableOf } from "./lax.ts";
import { hostsFitMode, NETWORK_FIELDS, STRAY_HOSTS } from "./network.ts";

/** The Compose service in which the agent works. */
export const MAIN_SERVICE = "main";
const MB_PER_UNIT: Record<string, number> = { G: 1024, M: 1, K: 1 / 1024 };

const variables = tableOf(string).default({});
const anyTable = tableOf(z.unknown());
const service = string.trim().regex(/^[a-z\d][\w.-]*$/i, { error: "must be the name of a Compose service" });
const staysInside = (path: string) => !path.split("/").includes("..");

const Package = table({
  name: string
    .regex(/^[a-z\d][\w.-]*\/[a-z\d][\w.-]*\n?$/i, { error: 'must be like "org/name"' })
    .refine((name) => !name.includes(".."), { error: 'must not hold ".."' }),
  version: string.min(1, { error: "must not be empty" }).optional(),
  description: string.optional(),
  authors: listOf(table({ name: string, email: string.optional() })).optional(),
  keywords: listOf(string).optional(),
});

/** The older way to give a size. What is not text is passed over. */
const size = z.preprocess((written) => {
  if (typeof written !== "string") return undefined;
  const text = written.trim().toUpperCase();
  return Math.trunc((floatOf(text.slice(0, -1)) ?? Number.NaN) * (MB_PER_UNIT[text.slice(-1)] ?? Number.NaN));
}, z.number({ error: 'must be a size such as "2G" or "512M"' }).optional());

const Environment = table({
  ...NETWORK_FIELDS,
  allow_internet: boolean.optional(),
  build_timeout_sec: float.default(600),
  docker_image: string.optional(),
  os: string.toLowerCase().pipe(oneOf("linux", "windows")).default("linux"),
  cpus: float.refine(Number.isFinite, { error: "must be a finite number" }).optional(),
  memory: size.optional(),
  memory_mb: integer.optional(),
  storage: size.optional(),
  storage_mb: integer.optional(),
  gpus: integer.optional(),
  gpu_types: listOf(string).optional(),
  tpu: anyTable.optional(),
  mcp_servers: listOf(anyTable).default([]),
  env: variables,
  skills_dir: string.optional(),
  workdir: string.optional(),
  healthcheck: table({
    command: string,
    interval_sec: float.default(5),
    timeout_sec: float.default(30),
    start_period_sec: float.default(0),
    start_interval_sec: float.default(5),
    retries: integer.default(3),
  }).optional(),
})
  .refine(({ memory, memory_mb = memory }) => (memory ?? memory_mb) === memory_mb, {
    path: ["memory"],
    error: "differs from memory_mb; keep one",
  })
  .refine(({ storage, storage_mb = storage }) => (storage ?? storage_mb) === storage_mb, {
    path: ["storage"],
    error: "differs from storage_mb; keep one",
  })
  .transform(({ memory, storage, allow_internet, ...rest }) => {
    const isClosed = allow_internet === false && rest.allowed_hosts === undefined;
    return {
      ...rest,
      memory_mb: rest.memory_mb ?? memory,
      storage_mb: rest.storage_mb ?? storage,
      network_mode: rest.network_mode ?? (isClosed ? "no-network" : "public"),
    };
  })
  .refine(hostsFitMode, STRAY_HOSTS);

const PHASE_FIELDS = { ...NETWORK_FIELDS, user: account.optional() };

const Verifier = table({
  ...PHASE_FIELDS,
  timeout_sec: float.default(600),
  env: variables,
  environment_mode: oneOf("shared", "separate").optional(),
  environment: anyTable.optional(),
  collect: listOf(
    table({
      command: string,
      service: service.default(MAIN_SERVICE),
      timeout_sec: float.default(60),
      user: account.optional(),
    }),
  ).default([]),
}).refine(hostsFitMode, STRAY_HOSTS);

function isDestination(path: string): boolean {
  const isNamed = path.split("/").some((part) => part !== "" && part !== ".");
  return path === "" || (isNamed && staysInside(path) && !/^\/|\\|^manifest\.json\/*$/.test(path));
}

const Artifact = z.preprocess(
  (entry) => (typeof entry === "string" ? { source: entry } : entry),
  table({
    source: string.refine(staysInside, { error: 'must not hold ".."' }),
    destination: string
      .refine(isDestination, { error: 'must be a relative path with forward slashes, no "..", and not manifest.json' })
      .optional(),
    exclude: listOf(string).default([]),
    service: service.default(MAIN_SERVICE),
  }),
);

const TaskConfig = table({
  schema_version: string.optional(),
  task: Package.optional(),
  source: string.optional(),
  metadata: anyTable.default({}),
  agent: table({ ...PHASE_FIELDS, timeout_sec: float.optional() })
    .refine(hostsFitMode, STRAY_HOSTS)
    .prefault({}),
  verifier: Verifier.prefault({}),
  environment: Environment.prefault({}),
  solution: table({ env: variables }).prefault({}),
  multi_step_reward_strategy: oneOf("mean", "final").optional(),
  steps: listOf(anyTable).default([]),
  artifacts: listOf(Artifact).default([]),
});
export type TaskConfig = z.output<typeof TaskConfig>;

export function readToml(file: string): Record<string, unknown> {
  const text = textOfFile(file, MAX_REQUEST_BYTES);
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [problem] = error.message.replace(/^Invalid TOML document: /, "").split("\n");
    throw refusal(`${file}:${error.line}`, `broken TOML (${problem}); check the quotes and brackets here`);
  }
}

export function parseTaskConfig({ version, ...rest }: Record<string, unknown>, file: string): TaskConfig {
  const placeOf = placeIn(file);
  return parseOrRefuse(TaskConfig, { schema_version: version, ...rest }, (path) =>
    placeOf(path[0] === "schema_version" && !("schema_version" in rest) ? ["version"] : path),
  );
}
