// Where the program's own log goes: JSON lines for the commands that run as services, and plain text for the others.
import { createRequire } from "node:module";
import type { Logger } from "pino";
import { type Environment, variable } from "../base/environment.ts";
import { keepOutOfLog, LOG_LEVELS, type LogLevel, type LogWriter, logger, startLogging } from "../base/logger.ts";
import { UserError } from "../base/user-error.ts";
import { GLOBAL_FLAGS } from "./flags.ts";
import type { GlobalFlags } from "./invocation.ts";
import { importPacked } from "./packed.ts";
import { inertJson, logNotes, note } from "./terminal.ts";

const SERVICES = ["serve", "worker"];
const SERVICE_LEVEL = "info";

let isService = false;
let pino: Logger | undefined;

/** Loaded for the first line, since it would slow the start of every command. */
function loadPino(): Logger {
  const create: typeof import("pino") = createRequire(import.meta.url)("pino");
  return create(
    {
      level: "debug",
      base: null,
      timestamp: create.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: (line) => void process.stderr.write(inertJson(line)) },
  );
}

const asJson: LogWriter = (level, message, fields) => {
  pino ??= loadPino();
  pino[level](fields, message);
};

const asText: LogWriter = (level, message, fields) => {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${/^[^\s"]+$/.test(String(value)) ? value : JSON.stringify(value)}`);
  note([new Date().toISOString(), level.padEnd(5), message, ...pairs].join(" "));
};

/** Looks at the words before they are parsed, so that a service's usage error is a JSON line too. */
export function namesService([word = "", ...rest]: string[]): boolean {
  const usage = Object.keys(GLOBAL_FLAGS).find((each) => each.split(" ")[0] === word.split("=")[0]);
  if (usage === undefined && word !== "--") return SERVICES.includes(word);
  return namesService(usage?.includes("<") && !word.includes("=") ? rest.slice(1) : rest);
}

/** From here on stderr holds only JSON lines: notes, complaints and Node's own warnings go to the log. */
export function logAsService(): void {
  isService = true;
  startLogging(SERVICE_LEVEL, asJson);
  keepOutOfLog(process.env);
  logNotes();
  // Node prints warnings from a listener of its own, which --no-warnings leaves out.
  if (process.listenerCount("warning") === 0) return;
  process.removeAllListeners("warning").on("warning", ({ name, message }) => logger.warn(`${name}: ${message}`));
}

/** Sets the level that the flag, the environment or the project's `.env` asks for. */
export async function applyLogLevel(global: GlobalFlags): Promise<void> {
  const environment = await environmentFor(global);
  const level =
    levelIn("--log-level", global.logLevel) ?? levelIn("HARNESS2_LOG", variable(environment, "HARNESS2_LOG"));
  if (isService) startLogging(level ?? SERVICE_LEVEL, asJson);
  else if (level) startLogging(level, asText);
  keepOutOfLog(environment);
}

async function environmentFor(global: GlobalFlags): Promise<Environment> {
  const { findProject } = await importPacked<typeof import("../launch/settings/location.ts")>(
    "../launch/settings/location.js",
  );
  try {
    return (await findProject(global, process.cwd(), process.env)).environment;
  } catch (error) {
    // A command that needs the project refuses it by itself, and one that does not must still work.
    if (error instanceof UserError) return process.env;
    throw error;
  }
}

function levelIn(place: string, text: string | undefined): LogLevel | undefined {
  const level = LOG_LEVELS.find((known) => known === text?.trim().toLowerCase());
  if (level || text === undefined) return level;
  throw new UserError(`${place}: is not a log level; use debug, info, warn, error or silent`);
}

/** Trouble that a command goes on in spite of. A service's log shows it at the level `warn`. */
export function warn(line: string): void {
  if (isService) logger.warn(line);
  else note(line);
}
