// The `repo` settings that fit what a repository holds.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import { findProgram } from "../../agents/process/environment.ts";
import { installationOf } from "../../agents/sandbox/installation.ts";
import { privatePaths, userHome } from "../../agents/sandbox/private-paths.ts";
import { systemPaths } from "../../agents/sandbox/view.ts";
import type { Environment } from "../../base/environment.ts";
import { type Git, itemsIn } from "../../base/git.ts";
import { isWithin } from "../../base/paths.ts";
import { DEFAULT_TESTS, testMatcher } from "../../tasks/repository/test-files.ts";
import { cargo } from "./toolchains/cargo.ts";
import { go } from "./toolchains/go.ts";
import { javascript } from "./toolchains/javascript.ts";
import { PackageSources } from "./toolchains/package-sources.ts";
import { python } from "./toolchains/python.ts";
import { type Commands, type Survey, type Toolchain, trackedText } from "./toolchains/toolchain.ts";

const TOOLCHAINS = [javascript, python, go, cargo];
/** `mine` reads these commits too, so where their tests lay also counts. */
const RECENT_COMMITS = 500;
const MAKE_TEST = "make test";

export interface RepoProposal {
  setup: string | undefined;
  setupHosts: string[];
  setupEnv: string[];
  setupMounts: string[];
  mounts: string[];
  check: string | undefined;
  tests: string[];
  /** What the user must still see to. */
  notes: string[];
}

/** Of those whose manifest is at the top, the one with the most source files. */
function mainToolchain({ tracked }: Survey): Toolchain | undefined {
  const size = ({ sourceFile }: Toolchain) => [...tracked].filter((path) => sourceFile.test(path)).length;
  return TOOLCHAINS.filter(({ manifests }) => manifests.some((file) => tracked.has(file))).sort(
    (a, b) => size(b) - size(a),
  )[0];
}

async function testGlobs(git: Git, { tracked }: Survey): Promise<string[]> {
  const recent = await git(["log", `-${RECENT_COMMITS}`, "-z", "--format=", "--name-only", "--no-renames"]);
  const paths = [...new Set([...tracked, ...itemsIn(recent)])];
  return DEFAULT_TESTS.filter((glob) => paths.some(testMatcher([glob])));
}

/** What the commands need and a sandbox does not show by itself. */
async function mountsFor({ programs, paths = [] }: Commands, environment: Environment): Promise<string[]> {
  async function installations(names: string[]): Promise<string[]> {
    const found = await Promise.all(names.map((name) => findProgram(name, environment)));
    const parts = found.map((path) => (path ? installationOf(path, environment, privatePaths(environment)) : []));
    return (await Promise.all(parts)).flat();
  }
  const shown = [...systemPaths(), ...(await installations(["node", "python3"]))];
  const needed = [...new Set([...(await installations(programs)), ...paths])].filter(existsSync);
  return needed.filter(
    (path) => ![...shown, ...needed.filter((other) => other !== path)].some((outer) => isWithin(path, outer)),
  );
}

/** Undefined for a repository that shows no sign of code with tests. */
export async function proposeRepo(git: Git, survey: Survey): Promise<RepoProposal | undefined> {
  const { environment } = survey;
  const toolchain = mainToolchain(survey);
  const tests = await testGlobs(git, survey);
  if (!toolchain && tests.length === 0) return undefined;
  const sources = new PackageSources(environment);
  const commands = await toolchain?.propose(survey, sources);
  const check = commands?.check ?? (/^test *:/m.test(await trackedText(survey, "Makefile")) ? MAKE_TEST : undefined);
  const notes = [...sources.notes];
  for (const program of commands?.programs ?? []) {
    if (!(await findProgram(program, environment))) notes.push(`Setup needs ${program}, which is not on PATH.`);
  }
  if (commands && sources.hosts.size === 0 && notes.length === 0) {
    notes.push("No package registry was found in your settings: name its hosts in repo.setupHosts.");
  }
  if (!check) notes.push("No command that runs the tests was found: write one in repo.check.");
  if (tests.length === 0) notes.push("No tests were found in the usual places: say where they are in repo.tests.");
  const home = userHome(environment);
  // A sandbox shows such a mount in its own home too, where the program looks for it.
  const fromHome = (path: string) => (isWithin(path, home) ? `~/${relative(home, path)}` : path);
  return {
    setup: commands?.setup,
    setupHosts: [...sources.hosts],
    setupEnv: [...sources.variables],
    setupMounts: [...sources.files].map(fromHome),
    mounts: commands ? (await mountsFor(commands, environment)).map(fromHome) : [],
    check,
    // A solver could otherwise empty the target.
    tests: check === MAKE_TEST ? [...tests, "Makefile"] : tests,
    notes,
  };
}
