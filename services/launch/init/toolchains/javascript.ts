import { devNull } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { userHome } from "../../../agents/sandbox/private-paths.ts";
import { type Environment, variable } from "../../../base/environment.ts";
import { jsonIn } from "../../../base/failures.ts";
import type { PackageSources } from "./package-sources.ts";
import { answerOf, type Survey, shellWord, type Toolchain, textOrNothing, trackedText } from "./toolchain.ts";

const LOCKS = { npm: ["package-lock.json", "npm-shrinkwrap.json"], pnpm: ["pnpm-lock.yaml"], yarn: ["yarn.lock"] };
const MANAGERS = ["pnpm", "yarn", "npm"] as const;
const DOWNLOAD = /(?:"resolved":|resolved|tarball:) "?https?:\/\/[^\s"}]+/g;
const NPM_VARIABLES = ["npm_config_registry", "npm_config_userconfig", "npm_config_globalconfig"];
/** A line that names a registry, or signs in to one. */
const REGISTRY_SETTING = /^[ \t]*((@.+:)?registry *=|\/\/|_auth)/m;
/** Yarn 2 and later take no notice of the usual variables, through which a sandbox names its way out. */
const YARN_PROXY = "YARN_HTTP_PROXY=$http_proxy YARN_HTTPS_PROXY=$https_proxy";
/** What `npm init` writes. */
const NO_TEST = /no test specified/;

const Manifest = z
  .object({ packageManager: z.string(), scripts: z.object({ test: z.string().optional() }) })
  .partial()
  .catch({});
const NpmSettings = z.record(z.string(), z.unknown()).catch({});

/** Some mirrors take their token as a part of the path. */
const TOKEN_LIKE = /(?=[a-z]*[A-Z\d])[a-zA-Z\d]{16}|[\da-f]{8}-[\da-f]{4}-|\*\*\*/;

async function npmSettings(cwd: string, environment: Environment, ...flags: string[]) {
  const command = ["npm", "config", "list", "--json", "--no-update-notifier", "--logs-max=0", ...flags];
  return NpmSettings.parse(jsonIn(await answerOf(command, cwd, environment)));
}

const variablesIn = (text: string) => text.match(/(?<=\$\{)\w+/g) ?? [];

/** pnpm and Yarn 1 read npm's settings too. Resolves to the main registry, and whether npm would use it anyway. */
async function followNpm(survey: Survey, sources: PackageSources): Promise<{ address: string; isUsual: boolean }> {
  const { directory, environment } = survey;
  const [users, usual] = await Promise.all([
    npmSettings(directory, environment),
    npmSettings("/", { PATH: environment.PATH }, `--userconfig=${devNull}`, `--globalconfig=${join(devNull, "none")}`),
  ]);
  const keys = Object.keys(users).filter((key) => /^(@.+:)?registry$/.test(key));
  for (const key of keys) sources.allow(String(users[key]));
  sources.pass(...variablesIn(await trackedText(survey, ".npmrc")));
  // Without a private registry, the user's file holds at most a token for publishing, which setup has no use for.
  if (keys.some((key) => users[key] !== usual[key])) {
    sources.pass(...NPM_VARIABLES.flatMap((name) => [name, name.toUpperCase()]));
    for (const file of [users.userconfig, users.globalconfig].map(String)) {
      const text = await textOrNothing(file);
      if (!REGISTRY_SETTING.test(text)) continue;
      sources.show(file);
      sources.pass(...variablesIn(text));
    }
  }
  return { address: String(users.registry ?? ""), isUsual: users.registry === usual.registry };
}

/** Yarn 2 and later read none of npm's settings. Says whether they have a main registry of their own. */
async function followYarn(survey: Survey, sources: PackageSources): Promise<boolean> {
  const file = join(userHome(survey.environment), ".yarnrc.yml");
  const [projects, users] = [await trackedText(survey, ".yarnrc.yml"), await textOrNothing(file)];
  const servers = /npmRegistryServer: .+/g;
  sources.allowNamedIn(projects, servers);
  sources.allow(users.match(servers)?.join(" ") ?? "");
  const isNeeded = Boolean(`${projects}${users}`.match(servers));
  if (isNeeded) sources.show(file);
  sources.pass(...variablesIn(isNeeded ? projects + users : projects));
  return [projects, users].some((text) => /^npmRegistryServer:/m.test(text));
}

/** The words that send a program to npm's registry through its own variable, unless the user has set that. */
function sentTo(address: string, name: string, { environment }: Survey, sources: PackageSources): string[] {
  const url = URL.parse(address);
  sources.pass(name);
  sources.allow(variable(environment, name) ?? "");
  if (!url || variable(environment, name)) return [];
  if (!(url.username || url.password || url.search || TOKEN_LIKE.test(url.pathname))) {
    return [`${name}=${shellWord(address.replace(/\/$/, ""))}`];
  }
  const fix = `put it in .env as ${name}, and add that name to repo.setupEnv`;
  sources.notes.push(`Your address for ${url.host} seems to hold a credential, so it was not copied: ${fix}.`);
  return [];
}

export const javascript: Toolchain = {
  manifests: ["package.json"],
  sourceFile: /\.([cm]?[jt]sx?|vue|svelte)$/,
  async propose(survey, sources) {
    const { packageManager, scripts } = Manifest.parse(jsonIn(await trackedText(survey, "package.json")));
    const lockOf = (name: keyof typeof LOCKS) => LOCKS[name].find((file) => survey.tracked.has(file));
    const manager = MANAGERS.find((name) => packageManager?.startsWith(`${name}@`)) ?? MANAGERS.find(lockOf) ?? "npm";
    const lock = await trackedText(survey, lockOf(manager) ?? "");
    const isNewYarn = manager === "yarn" && (/^yarn@(?!1\.)/.test(packageManager ?? "") || /^__metadata:/m.test(lock));

    const { address, isUsual } = await followNpm(survey, sources);
    sources.allowNamedIn(lock, DOWNLOAD);
    const variables = [
      ...(isNewYarn && !(await followYarn(survey, sources)) ? ["YARN_NPM_REGISTRY_SERVER"] : []),
      // Corepack fetches the version that the project names, and would get a new Yarn from a host of its own.
      ...(packageManager && manager !== "npm" && (isNewYarn || !isUsual) ? ["COREPACK_NPM_REGISTRY"] : []),
    ];
    const assignments = variables.flatMap((name) => sentTo(address, name, survey, sources));
    if (isNewYarn) assignments.push(YARN_PROXY);
    const frozen = manager === "npm" ? "ci" : `install ${isNewYarn ? "--immutable" : "--frozen-lockfile"}`;
    const loose = manager === "npm" ? "install --no-package-lock" : "install";
    return {
      setup: [...assignments, manager, lock ? frozen : loose].join(" "),
      check: scripts?.test && !NO_TEST.test(scripts.test) ? `${manager} test` : undefined,
      programs: [manager],
    };
  },
};
