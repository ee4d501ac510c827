import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { parse } from "yaml";
import { initProject } from "../../services/launch/init/init.ts";
import { harness2, json } from "../cli/command-line.ts";
import { repositoryWith } from "../client/mine/history.ts";
import { findProgram, needs } from "../support/programs.ts";
import { project, settingsIn } from "./settings/project.ts";

const test = needs("git", "npm", "python3");
const manifest = (fields = {}) => JSON.stringify({ scripts: { test: "node --test" }, ...fields });
const JAVASCRIPT = { "package.json": manifest(), "test/a.js": "" };
/** Only git is installed, beside `programs`, which are never started. */
function pathWith(...programs) {
  const folder = project({
    git: { link: findProgram("git") },
    ...Object.fromEntries(programs.map((name) => [name, ""])),
  });
  for (const name of programs) chmodSync(join(folder, name), 0o755);
  return folder;
}

async function initIn(files, { home = {}, ...variables } = {}) {
  const { directory, git } = repositoryWith(files);
  const environment = { PATH: pathWith(), HOME: project(home), ...variables };
  const result = await initProject(directory, environment);
  const text = readFileSync(join(directory, "harness2.yaml"), "utf8");
  await settingsIn(directory, {}, environment);
  return { ...parse(text), ...result, notes: result.repository?.notes.join("\n"), text, git, directory, environment };
}

test("init, mine and check need no file written by hand", async () => {
  const { directory, commit } = repositoryWith({ Makefile: "test:\n\tsh tests/a.sh\n", "tests/a.sh": "true\n" });
  commit("Add a", { a: "", "tests/a.sh": "test -e a\n" });
  const { stdout } = await harness2(directory, "init");
  assert.match(stdout, /harness2 mine.*harness2 check.*harness2 eval --against none/s);
  assert.is(parse(readFileSync(join(directory, "harness2.yaml"), "utf8")).repo.tests.at(-1), "Makefile");
  const early = await harness2(directory, "check", "--sandbox", "none");
  assert.match(early.stdout, /tasks\.jsonl: not found; .*"harness2 mine"/);
  assert.is((await json(directory, "mine", "--sandbox", "none")).added, 1);
  const checks = JSON.parse((await harness2(directory, "check", "--sandbox", "none", "--json")).stdout);
  assert.match(checks[0].detail, /^1 task/);
});

test("each JavaScript package manager gets its own commands, and a lock file's hosts", async () => {
  const resolved = (host) => `  resolved "https://${host}/a.tgz"\n`;
  const yarnLock = ["files.example.com", "10.1.2.3", "localhost:4873"].map(resolved).join("");
  const cases = [
    [{}, "npm install --no-package-lock", "npm test", []],
    [{ "package-lock.json": '{"funding": {"url": "https://give.example.com"}}' }, "npm ci", "npm test", []],
    [{ "pnpm-lock.yaml": "lockfileVersion: 9" }, "pnpm install --frozen-lockfile", "pnpm test", []],
    [{ "yarn.lock": yarnLock }, "yarn install --frozen-lockfile", "yarn test", ["files.example.com"]],
    [
      { "yarn.lock": "__metadata:\n" },
      "YARN_HTTP_PROXY=$http_proxy YARN_HTTPS_PROXY=$https_proxy yarn install --immutable",
      "yarn test",
      [],
    ],
    [{ "package.json": "{ broken" }, "npm install --no-package-lock", undefined, []],
  ];
  for (const [files, ...expected] of cases) {
    const { repo, notes } = await initIn({ ...JAVASCRIPT, ...files });
    assert.equal([repo.setup, repo.check, repo.setupHosts ?? []], expected);
    assert.is(repo.tests.length, 1);
    assert.match(notes, "which is not on PATH");
  }
});

test("npm's private registry is named, and no credential is copied or shown without need", async () => {
  const { PATH } = process.env;
  const token = "//npm.example.com/:_authToken=made-up-token\n";
  const usual = await initIn(JAVASCRIPT, { PATH, home: { ".npmrc": token } });
  assert.equal([usual.repo.setupHosts.length, usual.repo.setupMounts], [1, undefined]);

  const npmrc = `registry=https://npm.example.com/t0ken0123456789abcdef/\n@own:registry=https://own.example.com:8443/\n${token}`;
  const files = {
    ...JAVASCRIPT,
    "package.json": manifest({ packageManager: "pnpm@9.0.0" }),
    ".npmrc": "x=$\u007bOWN_TOKEN}",
  };
  const { repo, text, notes } = await initIn(files, { PATH, OWN_TOKEN: "made-up-too", home: { ".npmrc": npmrc } });
  assert.equal(repo.setupHosts.sort(), ["npm.example.com", "own.example.com:8443"]);
  assert.equal([repo.setupEnv, repo.setupMounts], [["OWN_TOKEN"], ["~/.npmrc"]]);
  assert.not.match(text + notes, /made-up|t0ken/);
  assert.match(notes, /npm\.example\.com seems to hold a credential/);
});

test("a Python project's test packages are found wherever it lists them", async () => {
  const pip = ".venv/bin/python -m pip install -q";
  const withPip = (words) => `python3 -m venv .venv && ${pip} ${words}`;
  const extras = "[project.optional-dependencies]\ndev = []\ntests = []\n";
  const lock = '[[package]]\nname = "pytest"\n';
  const cases = [
    [{ "pyproject.toml": extras }, withPip("-e '.[tests]' pytest")],
    [
      { "pyproject.toml": "[project]\n[dependency-groups]\ndev = []" },
      withPip(`'pip>=25.1' && ${pip} -e . --group dev pytest`),
    ],
    [{ "setup.py": 'setup(extras_require={"test": []})' }, withPip("-e '.[test]' pytest")],
    [{ "setup.cfg": "[options.extras_require]\ntesting =\n  a" }, withPip("-e '.[testing]' pytest")],
    [{ "setup.py": "", "tox.ini": "[testenv]\ndeps =\n  a >= 2\n  py39: b\n" }, withPip("-e . pytest 'a>=2'")],
    [
      { "requirements.txt": "", "tests/requirements.txt": "" },
      withPip("-r requirements.txt -r tests/requirements.txt pytest"),
    ],
    [{ "pyproject.toml": extras, "uv.lock": lock }, "uv sync --frozen --extra tests"],
    [
      { "pyproject.toml": "[tool.poetry.group.test]", "poetry.lock": lock },
      "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install -n --with test",
    ],
  ];
  for (const [files, setup] of cases) {
    const PATH = pathWith("uv");
    const { repo } = await initIn({ ...files, "test_a.py": "", "package.json": manifest() }, { PATH });
    assert.equal([repo.setup, repo.mounts], [setup, files["uv.lock"] && [join(PATH, "uv")]]);
  }
});

test("pip's index comes from its settings, and else from pip itself", async () => {
  const files = { "setup.py": "", "pip.py": "raise SystemExit" };
  const home = { ".config/pip/pip.conf": "[global]\nindex-url = https://me:made-up@py.example.com/simple\n" };
  const { repo, text } = await initIn(files, { home, PIP_EXTRA_INDEX_URL: "https://me:made-up@more.example.com" });
  assert.equal(repo.setupHosts, ["more.example.com", "py.example.com"]);
  assert.equal([repo.setupEnv, repo.setupMounts], [["PIP_EXTRA_INDEX_URL"], ["~/.config/pip/pip.conf"]]);
  assert.not.match(text, "made-up");
  assert.is((await initIn(files, { PATH: process.env.PATH })).repo.setupHosts.length, 2);
});

test("Go and Cargo", async () => {
  const go = await initIn({ "go.mod": "module a", "a_test.go": "" }, { GOPROXY: "https://go.example.com" });
  assert.equal(
    [go.repo.setup.split(" && ")[0], go.repo.check, go.repo.setupEnv],
    ["go mod download", "go test ./...", ["GOPROXY"]],
  );
  const home = {
    ".cargo/registry/index/index.example.com-0123abcd/config.json": '{"dl": "https://crates.example.com/files"}',
    ".cargo/credentials.toml": 'token = "made-up"',
    ".rustup/settings.toml": "",
  };
  const { repo } = await initIn({ "Cargo.toml": "", "tests/a.rs": "" }, { home });
  assert.equal([repo.setupHosts, repo.mounts], [["index.example.com", "crates.example.com"], ["~/.rustup"]]);
});

test("the harness is the agent's own files, and the solver that agent if it is installed", async () => {
  const cases = [
    [{ "CLAUDE.md": "Be brief." }, ["claude", "codex"], ".", "claude-code", "anthropic"],
    [{ "AGENTS.md": "Be brief." }, ["claude", "opencode"], ".", "opencode", "openai"],
    [{ "AGENTS.md": "Be brief." }, ["claude"], ".", "builtin", "openai"],
    [{}, ["claude"], "harness", "builtin", "openai"],
    [{ "harness/index.js": "" }, [], "agent-harness", "builtin", "openai"],
  ];
  for (const [files, programs, ...expected] of cases) {
    const variables = { PATH: pathWith(...programs), OPENAI_API_KEY: "made-up-key" };
    const { harness, agents } = await initIn({ ...JAVASCRIPT, ...files }, variables);
    assert.equal([harness, agents.solver.kind, agents.solver.model.split("/")[0]], expected);
  }
});

test("a tracked .gitignore changes only to keep a key out of git, and a second init writes nothing", async () => {
  for (const [ignored, changed] of [
    [".env*\n", ""],
    ["dist\n", ".gitignore"],
  ]) {
    const { git, directory, environment } = await initIn({ ...JAVASCRIPT, ".gitignore": ignored });
    assert.is(git("diff", "--name-only"), changed);
    assert.is(git("check-ignore", ".env", ".harness2/a", "runs/a", "src/runs/a"), ".env\n.harness2/a\nruns/a");
    assert.equal((await initProject(directory, environment)).written, []);
  }
  assert.match((await initIn({ ...JAVASCRIPT, "runs/own.js": "" })).notes, "HARNESS2_RUNS_DIR");
});

test("the starter is for a repository without code, a folder inside one, and whoever asks", async () => {
  assert.is((await initIn({ "notes.md": "" })).tasks, "tasks");
  const { directory } = repositoryWith(JAVASCRIPT);
  for (const args of [["inside"], ["--starter"]]) {
    const { written } = await json(directory, "init", ...args);
    assert.ok(written.includes("tasks/expenses/march-claims/task.md"));
  }
});

test.run();
