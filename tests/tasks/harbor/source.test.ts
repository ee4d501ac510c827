import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { connect } from "../../../services/client/index.ts";
import { loadTaskSettings } from "../../../services/launch/settings/settings.ts";
import { bringsContainers, sourceOf } from "../../../services/tasks/sources.ts";
import { taskStream } from "../../../services/tasks/stream.ts";
import { project, refused } from "../../launch/settings/project.ts";
import { writeFiles } from "../benchmarks/fixtures.ts";
import { writeHarborTasks } from "./fixtures.ts";

/** A project with these tasks, opened as a launch opens it. */
async function open(tasks, yaml = "", flags = {}, more = {}) {
  const cwd = project({ "harness2.yaml": yaml });
  const root = writeHarborTasks(tasks, join(cwd, "tasks"));
  const location = { projectDirectory: cwd, configFile: join(cwd, "harness2.yaml"), environment: {} };
  const source = sourceOf({ ...(await loadTaskSettings(location, flags, cwd)), ...more });
  const notices = [];
  return {
    cwd,
    root,
    source,
    notices,
    ids: async (choice = {}) => (await taskStream(source, choice, (line) => notices.push(line))).map(({ id }) => id),
    container: async (id = "default/a") => (await source.read({ id })).container,
  };
}

const category = (name) => `metadata.category = ${JSON.stringify(name)}`;
const variable = (name) => `"$\{${name}}"`;

test("Harbor tasks are recognised at any depth, and one task.md keeps a folder the user's own", async () => {
  const { root, ids, source } = await open({
    a: category(" Data/IO "),
    "deep/er/b": category("Games"),
    c: { "task.toml": category("games"), "tests/task.md": "" },
    d: category(".."),
  });
  assert.equal(await ids(), ["Data-IO/a", "default/d", "games/b", "games/c"]);
  assert.equal(await sourceOf({ tasks: join(root, "d") }).list(), [{ id: "default/d", domain: "default" }]);
  assert.equal(source.rules.deliverable, "state");
  for (const part of ["tests", "solution", "environment"])
    assert.ok((await source.grading()).has(join(root, "a", part)));
  assert.ok(bringsContainers({ tasks: root }));
  writeFiles(root, { "z/task.md": "Mine." });
  assert.not(bringsContainers({ tasks: root }));
  assert.is((await sourceOf({ tasks: root, bench: "harbor" }).list()).length, 4);
  await refused((await open({ "x/a": "", "y/a": "" })).ids(), /shares the name "default\/a"/);
  await refused(sourceOf({ tasks: project(), bench: "harbor" }).list(), /holds no Harbor tasks/);
});

test("the public network opens only as far as the user says", async () => {
  const listed = "network_mode = 'allowlist'\nallowed_hosts = ['a.test', 'localhost', '127.1', '::1']";
  const tasks = { a: "environment.storage_mb = 9", b: `[agent]\n${listed}\n[verifier]\nnetwork_mode = 'no-network'` };
  for (const [yaml, flags, hosts, closed] of [
    ["", {}, [[], []], /closed to 1 task \(default\/a\).*download their tools.*--network verifier/],
    ["network: verifier", {}, [[], ["*"]], /closed to the agent in 1 task/],
    ["network: closed", { network: "public" }, [["*"], ["*"]], undefined],
  ]) {
    const { container, source } = await open(tasks, yaml, flags);
    const [a, b] = [await container(), await container("default/b")];
    assert.equal([a.hosts, a.verifier.hosts, b.hosts, b.verifier.hosts], [...hosts, ["a.test"], []]);
    const notices = await source.notices(await source.list());
    if (closed) assert.match(notices.shift(), closed);
    assert.match(notices.join("\n"), /^By their allowed_hosts, tasks may reach a.test.\nstorage_mb is not enforced.*$/);
  }
});

test("--network is refused where it would open nothing", async () => {
  const client = await connect({ cwd: project({ "tasks/a/task.md": "Mine." }), environment: {} });
  await refused(client.plan({ model: "anthropic/m", network: "public" }), /--network: is for Harbor tasks/);
});

test("variables, hosts, the reward and the time limit follow the settings", async () => {
  const a = `agent.timeout_sec = 9\nenvironment.env.A = ${variable("MINE")}\nverifier.env.B = ${variable("KEY")}`;
  const bare = await open({ a, b: `agent.timeout_sec = 9\nverifier.env.B = ${variable("KEY:-none")}` });
  assert.equal(await bare.ids(), ["default/b"]);
  assert.match(bare.notices[0], /"env: \[MINE\]" under agents.solver.*"env: \[KEY\]" under verifier/);
  assert.is((await bare.container("default/b")).timeoutSeconds, 9);
  const yaml =
    "agents: { solver: { env: [MINE], timeoutSeconds: 5 } }\nverifier: { env: [KEY], allowHosts: [a.test], reward: speed }";
  const granted = await open({ a }, yaml);
  const { env, timeoutSeconds, verifier, solution } = await granted.container();
  assert.equal([env, verifier.env, verifier.hosts], [["MINE"], ["KEY"], ["a.test"]]);
  assert.equal([timeoutSeconds, solution], [undefined, undefined]);
  assert.equal((await granted.source.rubric({ id: "default/a" })).verified, { reward: "speed" });
});

test("a task that cannot run is named with its cause, and takes no place among the first", async () => {
  const compose = (text) => ({ "environment/docker-compose.yaml": `services:\n  main: ${text}` });
  const causes = [
    [compose("{}\n  db: { image: a }"), /several Compose services \(main, db\)/],
    [compose("{ privileged: true, command: serve, build: ./b }"), /Compose settings \(privileged, command, build\)/],
    [compose("["), /docker-compose.yaml:2: broken YAML/],
    [{ "trajectory.json": "{}" }, /earlier conversation/],
    [{ "solution/solve.sh": null }, /no solution\/solve.sh/],
    ["\nagent = ", /task.toml:2: broken TOML/],
    ["environment.cpus = 'many'", /task.toml: environment.cpus: must be a number/],
    ["verifier.timeout_sec = 0", /verifier.timeout_sec must be above 0/],
  ];
  const z = compose("{ build: ., command: [sleep, infinity], extra_hosts: ['host.docker.internal:host-gateway'] }");
  const { ids, notices, container } = await open(
    { ...causes.map(([task]) => task), z },
    "",
    {},
    { withSolutions: true },
  );
  assert.equal(await ids({ maxTasks: 1 }), ["default/z"]);
  for (const [index, [, cause]] of causes.entries()) assert.match(notices[index], cause);
  assert.is((await container("default/z")).solution.files[0].path, "solve.sh");
  await refused(ids({ onlyTasks: ["z", "3"] }), /--only-tasks: cannot run default\/3 \(.*earlier conversation/);
  await refused(container("default/3"), /cannot run/);
  await refused((await open({ a: "environment.gpus = 1" })).ids(), /no task can run: default\/a .*a GPU/);
});

test("a long run of one character in task.toml does not stall the reading", async () => {
  const run = (character) => `"${character.repeat(900_000)}x"`;
  const { ids, notices, container } = await open({
    a: `artifacts = [${run("/")}]`,
    b: `environment.cpus = ${run("1")}`,
    c: `environment.allowed_hosts = [${run(".")}]`,
  });
  assert.equal(await ids(), ["default/a"]);
  assert.match(notices.join(), /cpus: must be a number.*must be a host/);
  assert.is((await container()).artifacts.at(-1).destination, "x");
});

test("a link brings in nothing from outside its task, and no tests into the image", async () => {
  for (const [link, target, problem] of [
    ["environment/x", "../../../harness2.yaml", /outside its task/],
    ["tests/x", "../../..", /outside its task/],
    ["environment/x", "../tests/test.sh", /agents must not see/],
  ]) {
    const { root, container } = await open({ a: "" });
    symlinkSync(target, join(root, "a", link));
    await refused(container(), problem);
  }
});

test("a split holds the tasks that are left out, so that settings do not move it", async () => {
  const { cwd } = await open({ a: "", b: "environment.gpus = 1" });
  await (await connect({ cwd, environment: {} })).split("split.json", {});
  const { train, test } = JSON.parse(readFileSync(join(cwd, "split.json"), "utf8"));
  assert.equal([...train, ...test].sort(), ["default/a", "default/b"]);
});

test.run();
