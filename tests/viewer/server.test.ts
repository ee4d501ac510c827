import { once } from "node:events";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import * as assert from "uvu/assert";
import { needs } from "../support/programs.ts";
import { collect, newProject, refusalOf } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { withViewer } from "./browser.ts";

const test = needs("ss");
const LONG_TEXT = "aé€😀".repeat(20_000);
const project = await newProject({ tasks: ["tax/a", "tax/b"] });
project.agent.usd = 0.25;
project.agent.script = ({ label, workspace }) => {
  if (label === "base1") writeFileSync(join(workspace, "output/long.txt"), LONG_TEXT);
};
await project.run({ run: "r" });

async function send(url, { method = "GET", ...headers } = {}) {
  const [response] = await once(request(url, { method, headers, agent: false }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

async function signIn(url) {
  const cookie = (await send(url)).headers["set-cookie"][0].split(";")[0];
  const get = (name, params = {}) =>
    send(new URL(`/api/${name}?${new URLSearchParams({ run: "r", ...params })}`, url), { cookie });
  return { cookie, get, ask: async (name, params = {}) => JSON.parse((await get(name, params)).body) };
}

test("it listens on loopback, and lets in only its own host and origin, with the token, to read", () =>
  withViewer(project, async (url) => {
    const { port, origin } = new URL(url);
    const { stdout } = await execa("ss", ["-Hltn", `sport = :${port}`]);
    assert.equal(
      stdout.split("\n").map((line) => line.split(/\s+/)[3]),
      [`127.0.0.1:${port}`],
    );
    assert.match((await send(url)).headers["set-cookie"][0], /HttpOnly; SameSite=Strict/);
    assert.is(statSync(project.path(".harness2/viewer-token")).mode & 0o077, 0);

    const { cookie } = await signIn(url);
    const statusOf = async (path, headers = {}) => (await send(origin + path, headers)).status;
    for (const path of ["/", "/main.js", "/api/runs", "/api/pulses", "/api/download", "/?token=wrong", "/?token="]) {
      assert.is(await statusOf(path), 401, path);
    }
    assert.is(await statusOf("/api/runs", { cookie, origin }), 200);
    assert.is(await statusOf("/api/runs", { cookie: `${cookie}0` }), 401);
    assert.is(await statusOf("/api/runs", { cookie, host: `localhost.example.com:${port}` }), 403);
    assert.is(await statusOf("/api/runs", { cookie, origin: "http://127.0.0.1:1" }), 403);
    assert.is(await statusOf("/api/runs", { cookie, method: "DELETE" }), 405);
    assert.match((await send(origin, { cookie })).headers["content-security-policy"], "default-src 'none'");
  }));

test("a bad port, a damaged token and a bad query get a message", () =>
  withViewer(project, async (url, client) => {
    assert.match(await refusalOf(client.ui({ port: new URL(url).port })), "is in use");
    assert.match(await refusalOf(client.ui({ port: "http" })), "--port");
    project.write(".harness2/viewer-token", "");
    assert.match(await refusalOf(client.ui({ port: 0 })), "holds no token");
    rmSync(project.path(".harness2/viewer-token"));
    const { ask, get } = await signIn(url);
    assert.match((await ask("tasks", { at: "soon" })).problem, '"at"');
    assert.match((await ask("task", { task: "tax/z" })).problem, 'no task "tax/z"');
    assert.is((await get("download", { digest: "0".repeat(64), name: "x" })).status, 404);
  }));

test("at every event, the overview and the task's own page agree with the log", () =>
  withViewer(project, async (url, client) => {
    const { ask } = await signIn(url);
    const events = await collect(client.events());
    for (const [index, { seq: at, type, task }] of events.entries()) {
      const sofar = (type) => events.slice(0, index + 1).filter((event) => event.type === type).length;
      const { counts, spend } = await ask("overview", { at });
      assert.equal([counts.ok, spend.usd], [sofar("task.ended"), 0.25 * sofar("call.reported")], `${at} ${type}`);
      assert.is((await ask("seek", { index: index + 1 })).seq, at);
      if (task === null) continue;
      const row = (await ask("tasks", { at })).groups[0].rows.find(({ id }) => id === task);
      const { pass } = await ask("task", { at, task });
      assert.equal([row.status, row.usd], [pass.status, pass.cost.usd], `${at} ${type}`);
    }
  }));

test("a long deliverable comes in parts that split no character, and downloads only as an attachment", () =>
  withViewer(project, async (url) => {
    const { ask, get } = await signIn(url);
    const { pass } = await ask("task", { task: "tax/a" });
    const { items } = await ask("folder", { digest: pass.calls[0].outcome.output });
    const { digest } = items.find(({ path }) => path === "long.txt");
    const parts = await Promise.all([1, 2, 3, 4].map((page) => ask("text", { digest, page })));
    assert.equal(
      parts.map(({ more }) => more),
      [true, true, true, false],
    );
    assert.ok(parts.map(({ text }) => text).join("") === LONG_TEXT);
    const { headers } = await get("download", { digest, name: "page.svg" });
    assert.equal([headers["content-type"], headers["x-content-type-options"]], ["application/octet-stream", "nosniff"]);
    assert.match(headers["content-disposition"], /^attachment/);
  }));

test("an observer's credentials are enough", async () => {
  await project.using(
    async (server) => {
      await server.runs();
      const observer = { credentials: project.path(".harness2/access/observer.json"), home: scratch() };
      await withViewer(
        project,
        async (url) => {
          const { get } = await signIn(url);
          for (const name of ["runs", "tasks", "library", "report", "events", "task", "taskMachines"]) {
            const { status, body } = await get(name, { task: "tax/b" });
            assert.is(status, 200, body);
          }
        },
        observer,
      );
    },
    { listen: "127.0.0.1:0" },
  );
});

test("a run that takes a deleted one's name is read afresh", () =>
  withViewer(project, async (url, client) => {
    const { ask } = await signIn(url);
    assert.is((await ask("overview")).counts.ok, 2);
    await client.delete("r");
    assert.match((await ask("overview")).problem, "no run");
    project.addTask("tax/c");
    await project.run({ run: "r" });
    assert.equal((await ask("overview")).counts, { ok: 3, failed: 0, active: 0, pending: 0 });
  }));

test.run();
