import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { packagePath } from "../../services/base/package-path.ts";
import { project } from "../launch/settings/project.ts";
import { findProgram } from "../support/programs.ts";
import { until } from "../support/wait.ts";
import { assertRefused, callsIn, harness2, scriptedProject, start } from "./command-line.ts";

const built = (path: string) => JSON.stringify(pathToFileURL(packagePath("dist", "services", path)).href);
const EACH_LEVEL = 'for (const level in logger) logger[level]("probe")';

/** Variables that make the program run `code` on an event of its process, with its own logger in scope. */
function probe(code: string, event = "exit") {
  const source = `import { createRequire } from "node:module";
    import { keepOutOfLog, logFailure, logger } from ${built("base/logger.js")};
    const loaded = () => Object.keys(createRequire(import.meta.url).cache);
    process.once("${event}", () => { ${code} });`;
  return { NODE_OPTIONS: `--import=${pathToFileURL(join(project({ "probe.mjs": source }), "probe.mjs"))}` };
}

function jsonLines(stderr: string) {
  assert.not.match(stderr, /[^\P{Cc}\n]|\u202e/u);
  return stderr
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

const said = (stderr: string) => jsonLines(stderr).map(({ level, msg }) => `${level} ${msg}`);

/** Starts a service, and waits until it is ready. */
async function service(args: string[], env = {}, directory = scriptedProject()) {
  const started = start(directory, args, { env });
  await until(() => /Serving|Ready/.test(started.output.stderr) || started.child.exitCode !== null);
  return started;
}

for (const [command, ready, stopping] of [
  ["serve", "Serving. Live runs are coordinated here.", "Stopping"],
  ["worker", "Ready for work.", "Draining"],
]) {
  test(`all of ${command}'s stderr is JSON lines, from level info`, async () => {
    const { child, ended } = await service([command, "--health", "0"], probe(EACH_LEVEL));
    child.kill();
    const { code, stdout, stderr } = await ended;
    assert.equal([code, stdout], [0, ""]);
    const lines = said(stderr);
    for (const start of ["info Health: http", `info ${ready}`, `info ${stopping}`]) {
      assert.ok(
        lines.some((line) => line.startsWith(start)),
        `${start} is not in ${stderr}`,
      );
    }
    assert.equal(lines.slice(-3), ["info probe", "warn probe", "error probe"]);
    assert.not.match(stderr, '"debug"');
    assert.ok(jsonLines(stderr).every(({ time }) => new Date(time).toISOString() === time));
  });
}

test("whatever ends a service is one fatal line, even when it is silent", async () => {
  for (const [args, problem] of [
    [["worker", "--roles", "cook", "--log-level", "silent"], /--roles/],
    [["--json", "--run", "r", "--home=h", "serve", "--bogus"], /unknown option '--bogus'/],
    [["serve", "--nats"], /argument missing/],
    [["serve", "--log-level", "loud"], /--log-level: is not a log level/],
    [["serve", "--config", "gone.yaml"], /there is no file/],
  ]) {
    const { code, stderr } = await harness2(project(), ...args);
    const [{ level, msg, stack }, ...others] = jsonLines(stderr);
    assert.equal([code, level, stack, others], [1, "fatal", undefined, []]);
    assert.match(msg, problem);
  }
  assertRefused(await harness2(project(), "--run", "serve", "--bogus"), /unknown option/);
  assertRefused(await harness2(project(), "--bogus", "worker"), /unknown option/);
});

test("Node's warnings and an uncaught error are JSON lines too", async () => {
  const code = 'process.emitWarning("careful"); setImmediate(() => Promise.reject(new TypeError("a bug")))';
  const { child, ended } = await service(["worker"], probe(code, "SIGUSR2"));
  child.kill("SIGUSR2");
  const { code: exitCode, stderr } = await ended;
  assert.equal([exitCode, ...said(stderr).slice(-2)], [1, "warn Warning: careful", "fatal harness2: TypeError: a bug"]);
  assert.match(jsonLines(stderr).at(-1).stack, "probe.mjs");
});

test("the flag wins over the variable, and that over .env, in any letter case", async () => {
  const levels = async (dotenv: string, env: object, ...flags: string[]) => {
    const options = { env: { ...probe(EACH_LEVEL), ...env } };
    const { code, stderr } = await start(project({ ".env": dotenv }), ["runs", ...flags], options).ended;
    assert.is(code, 0, stderr);
    return stderr.replace(/^\S+Z (\w+) +probe\n/gm, "$1 ").trim();
  };
  assert.is(await levels("", {}), "");
  assert.is(await levels("", { HARNESS2_LOG: " " }), "");
  assert.is(await levels("HARNESS2_LOG=Warn", {}), "warn error");
  assert.is(await levels("HARNESS2_LOG=warn", { HARNESS2_LOG: " DEBUG " }), "debug info warn error");
  assert.is(await levels("", { HARNESS2_LOG: "loud" }, "--log-level", " Error "), "error");
  assert.is(await levels("", { HARNESS2_LOG: "debug" }, "--log-level=silent"), "");
});

test("a bad level is refused in one line, and a broken .env stops no command that needs none", async () => {
  assertRefused(await harness2(project(), "runs", "--log-level", "loud"), /--log-level: .*use debug, info/);
  assertRefused(await harness2(project({ ".env": "HARNESS2_LOG=1" }), "runs"), /HARNESS2_LOG: is not a log level/);
  const broken = project({ ".env": Buffer.from("A=b", "utf16le"), "a.txt": "Text.\n" });
  assert.equal(await harness2(broken, "read", "a.txt"), { code: 0, stdout: "Text.\n", stderr: "" });
});

test("no secret and no control character reaches a line, in either form", async () => {
  const secrets = ["from-the-shell", "from-dotenv", "named-by-agent", "line one\nline two", "nats://me:pw@host"];
  const text = JSON.stringify(`${secrets.join(" ")} \u001b[2J\u009b\u202e`);
  const code = `keepOutOfLog(process.env, ["DOOR"]); logFailure("warn", ${text}, { count: 2 })(new Error(${text}))`;
  const env = { ...probe(code), MY_TOKEN: secrets[0], DOOR: secrets[2], MY_SECRET: secrets[3] };
  const directory = scriptedProject({ ".env": `MY_API_KEY=${secrets[1]}` });
  const { child, ended } = await service(["worker"], env, directory);
  child.kill();
  const json = (await ended).stderr;
  const plain = (await start(directory, ["runs", "--log-level", "warn"], { env }).ended).stderr;
  for (const stderr of [json, plain]) assert.not.match(stderr, /from-|named-|line one|pw@/);
  const { msg, error, count } = jsonLines(json).at(-1);
  assert.equal([error, count], [msg, 2]);
  assert.ok(msg.endsWith("nats://[secret]@host \u001b[2J\u009b\u202e"), msg);
  assert.match(plain, /^\S+ warn {2}\[secret\]\P{Cc}*\\x1b\[2J\\x9b\\u202e count=2 error="\P{Cc}*"\n$/u);
});

test("the password in --nats, and the variables that the settings name, are masked unasked", async () => {
  const env = { ...probe('logger.error("open sesame, named-by-agent")'), DOOR: "named-by-agent" };
  const { stderr } = await start(project(), ["worker", "--nats", "me:open%20sesame@127.0.0.1:0"], { env }).ended;
  assert.match(said(stderr).join("\n"), /^fatal harness2: Cannot connect.*\nerror \[secret\]\*+, named-by-agent$/);
  const directory = scriptedProject({ "harness2.yaml": "agents: { solver: { command: [cat], env: [DOOR] } }" });
  const planned = await start(directory, ["plan", "--log-level", "error"], { env }).ended;
  assert.match(planned.stderr, "error open sesame, [secret]");
});

(findProgram("script") ? test : test.skip)("on a terminal a line goes above the live progress", async () => {
  const directory = scriptedProject({ hold: "" });
  const env = { ...probe('logger.info("probe")', "SIGINT"), HARNESS2_LOG: "info" };
  const { child, output, ended } = start(directory, [], { env, terminal: true });
  await until(() => output.stdout.includes("0 of 1 task ended") && callsIn(directory).length > 0);
  child.stdin.write("\x03");
  const [before, after] = (await ended).stdout.split(/[\d-]+T\S+ info {2}probe\r\n/);
  assert.ok(before.split("\n").at(-1).includes("\x1b[2K"), "the progress was not erased first");
  assert.match(after.split("\n")[0], "0 of 1 task ended");
});

test("pino is not loaded by a command that logs nothing", async () => {
  const env = probe('console.error(loaded().filter((path) => path.includes("/pino/")).length > 0)');
  const loadsPino = async (...args: string[]) =>
    (await start(project(), args, { env }).ended).stderr.endsWith("true\n");
  assert.equal(await Promise.all([loadsPino("--help"), loadsPino("status"), loadsPino("serve", "--bogus")]), [
    false,
    false,
    true,
  ]);
});

test("a program that uses the client library stays silent", () => {
  const code = `import { connect } from ${built("client/index.js")};
    import { logger } from ${built("base/logger.js")};
    const client = await connect();
    await client.run();
    ${EACH_LEVEL};
    await client.close();`;
  const { PATH, HOME, HARNESS2_NATS_SERVER } = process.env;
  const env = { PATH, HOME, HARNESS2_NATS_SERVER, HARNESS2_LOG: "debug" };
  const cwd = scriptedProject({ "program.mjs": code });
  const { status, stdout, stderr } = spawnSync(process.execPath, ["program.mjs"], { cwd, env, encoding: "utf8" });
  assert.equal([status, stdout, stderr], [0, "", ""]);
});

test.run();
