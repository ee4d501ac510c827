// Podman or Docker, by its command line. Every flag in this folder means the same to both.
import { execFile } from "node:child_process";
import { basename } from "node:path";
import { type Environment, variable } from "../../base/environment.ts";
import { PROXY_VARIABLES } from "../../base/network/proxies.ts";
import { UserError } from "../../base/user-error.ts";
import { oneLine } from "../../base/wording.ts";
import { findProgram } from "../process/environment.ts";

const ENGINE_VARIABLE = "HARNESS2_CONTAINER_ENGINE";
const ENGINES = ["podman", "docker"];
const ANSWER_TIMEOUT_MS = 60_000;
const MAX_REASON_CHARS = 400;
const MAX_ANSWER_BYTES = 16 * 2 ** 20;
/** An engine can be set up to hand its whole environment to containers, so it gets no more than it needs. */
const ENGINES_OWN = /^(PATH|HOME|USER|TMPDIR|(XDG|DOCKER|CONTAINERS?|BUILDAH|BUILDX|REGISTRY|DBUS|SSH|SSL_CERT)_\w+)$/;

export interface Engine {
  program: string;
  /** `podman` or `docker`, as a rule. */
  name: string;
  variables: Environment;
  /** With these too it can pull and build behind a proxy. */
  proxies: Environment;
}

/** Failed for a reason that the user must mend, before any model was called. */
export class SandboxError extends UserError {}

/** The engine's last line, which is where both give their reason. */
export function lastWords(printed: string): string {
  const lines = printed.split("\n").filter((line) => line.trim() && !/--help|^time=/.test(line));
  return oneLine(lines.at(-1) ?? "it gave no reason", MAX_REASON_CHARS);
}

/** Gives what it printed, or throws its reason. */
export function ask({ program, variables }: Engine, words: string[]): Promise<string> {
  const options = { env: variables, timeout: ANSWER_TIMEOUT_MS, maxBuffer: MAX_ANSWER_BYTES };
  return new Promise((resolve, reject) =>
    execFile(program, words, options, (error, stdout, stderr) =>
      error ? reject(new SandboxError(lastWords(stderr))) : resolve(stdout),
    ),
  );
}

/** Those that have answered. A failure is tried again, since it may have been mended. */
const proven = new Set<string>();

/** The first engine that answers. */
export async function findEngine(environment: Environment): Promise<Engine> {
  const pick = (keep: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(environment).filter(([name]) => keep(name)));
  const [variables, proxies] = [pick((name) => ENGINES_OWN.test(name)), pick((name) => PROXY_VARIABLES.includes(name))];
  const named = variable(environment, ENGINE_VARIABLE);
  const silent: string[] = [];
  for (const candidate of named ? [named] : ENGINES) {
    const program = await findProgram(candidate, environment);
    if (!program) continue;
    const engine = { program, name: basename(program), variables, proxies };
    const key = JSON.stringify([program, variables]);
    if (proven.has(key)) return engine;
    const failure = await ask(engine, ["version"]).then(
      () => undefined,
      ({ message }: Error) => message,
    );
    if (failure === undefined && proven.add(key)) return engine;
    silent.push(`${engine.name} does not answer (${failure})`);
  }
  if (silent.length > 0) throw new SandboxError(`${silent.join(", and ")}: start it`);
  if (named)
    throw new SandboxError(`${ENGINE_VARIABLE} names "${oneLine(named)}", which was not found: mend or unset it`);
  throw new SandboxError("a container needs Podman or Docker, and neither is on PATH: install one");
}
