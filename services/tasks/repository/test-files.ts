// Which files decide whether a check passes, and so are not the solver's to change.
import { posix } from "node:path";
import { globMatcher } from "../../base/globs.ts";

export const DEFAULT_TESTS = [
  "**/{test,tests,__tests__,__snapshots__,__mocks__,testdata}/**",
  "{spec,specs,e2e}/**",
  "**/*.{test,spec}.*",
  "**/{test_*.py,*_test.*,*_spec.rb}",
  "**/{test,tests,runtests,run-tests,run_tests}.{js,cjs,mjs,ts,py,sh}",
];

const RUNNER_SETTINGS = [
  "**/{jest,vitest,vite,ava,playwright,babel}.{config,setup,workspace}.*",
  "**/{jest,vitest}.{*.config.*,preset.*,projects.*}",
  // These choose the packages whose tests run.
  "**/{pnpm-workspace.yaml,lerna.json,turbo.json,nx.json,go.work}",
  "**/{.mocharc*,.taprc,.borp.y*ml,.c8rc*,.nycrc*,.babelrc*,karma.conf.*,.npmrc,.yarnrc*,bunfig.toml}",
  "**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,setup.cfg,noxfile.py,.coveragerc}",
  // Python would import these before the runner.
  "{,src/}{sitecustomize,usercustomize}{.py,.pyc,/**}",
  "**/{.rspec,phpunit.xml*,.cargo/config,.cargo/config.toml}",
];

/** Python would import the first kind in the place of the runner, and `go test ./...` passes over a nested module. */
const DIVERSION = /^(src\/)?(_?pytest|unittest)(\.pyc?)?(?=\/|$)|^.+\/go\.mod$/;

/** Files of which only some keys set up the runner. */
export const RUNNER_KEYS: Record<string, string[]> = {
  "package.json": ["scripts", "workspaces", "jest", "mocha", "ava", "tap", "c8", "nyc", "babel", "config"],
  "pyproject.toml": ["tool.pytest", "tool.tox", "tool.coverage"],
  "Cargo.toml": [
    ...["test", "package.autotests", "lib.test", "lib.doctest"],
    ...["workspace.members", "workspace.default-members", "workspace.exclude"],
  ],
};

export const testMatcher = globMatcher;
export const isRunnerSetting = globMatcher(RUNNER_SETTINGS);

export function hasRunnerKeys(path: string): boolean {
  return Object.hasOwn(RUNNER_KEYS, posix.basename(path));
}

/** The file or folder by which a path would lead the runner astray. Where the project has it already, it is its own code. */
export function diversionOf(path: string): string | undefined {
  return DIVERSION.exec(path)?.[0];
}
