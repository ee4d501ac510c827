import { once } from "node:events";
import { cpSync, existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { connect } from "nats";
import * as assert from "uvu/assert";
import { UserError } from "../../services/base/user-error.ts";
import { attachEmbeddedServer } from "../../services/store/embedded/attach.ts";
import { MAX_RESTARTS } from "../../services/store/embedded/restart-limit.ts";
import { isRunning, serversOf, spawnClient, supervisorOf } from "../support/embedded-server.ts";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";

const test = needs("ps");

const attach = (home, options = {}) => attachEmbeddedServer({ home, report() {}, ...options });
const portOf = ({ url }) => Number(new URL(url).port);
const nextServer = (home, count) => until(() => serversOf(home)[count]);

async function using({ url, user, password }, action) {
  const connection = await connect({ servers: url, user, pass: password, inboxPrefix: `_INBOX_${user}` });
  try {
    return await action(connection, await connection.jetstreamManager());
  } finally {
    await connection.close();
  }
}

function write(server, text) {
  return using(server, async (connection, manager) => {
    await manager.streams.add({ name: "notes", subjects: ["note"] });
    await connection.jetstream().publish("note", text);
  });
}

function read(server) {
  return using(server, async (_, manager) => (await manager.streams.getMessage("notes", { seq: 1 })).string());
}

test("the server is private: loopback, a credential only its owner can read, and out of git", async () => {
  const home = scratch();
  const server = await attach(home);
  assert.is(await using(server, (connection) => connection.info.host), "127.0.0.1");
  const refusal = await connect({ servers: server.url }).catch((error) => error);
  assert.is(refusal.code, "AUTHORIZATION_VIOLATION");
  for (const name of [".", "password", "nats.conf"]) assert.is(statSync(join(home, "server", name)).mode & 0o077, 0);
  assert.is(readFileSync(join(home, ".gitignore"), "utf8"), "*\n");
  assert.match(readFileSync(join(home, "server", "nats.conf"), "utf8"), "sync_interval: always");
  await server.release();
});

test("a home with a long, odd name is shared, and can be moved as soon as it is released", async () => {
  const home = join(scratch(), `Zoë's "runs" $HOME`, "deep ".repeat(30));
  const [first, second] = [await attach(home), await attach(home)];
  assert.is(second.url, first.url);
  await write(first, "kept");
  await first.release();
  assert.is(await read(second), "kept");
  await second.release();
  assert.equal(serversOf(home).map(isRunning), [false]);

  const moved = join(scratch(), "moved");
  renameSync(home, moved);
  const third = await attach(moved);
  assert.is(await read(third), "kept");
  await third.release();
});

test("a copy of a home in use gets a server of its own", async () => {
  const [home, copy] = [scratch(), scratch()];
  const original = await attach(home);
  cpSync(home, copy, { recursive: true, filter: (path) => !path.endsWith(".sock") });
  const copied = await attach(copy);
  assert.is.not(copied.url, original.url);
  await Promise.all([original.release(), copied.release()]);
});

test("the port is kept from one use to the next, unless it is taken", async () => {
  const home = scratch();
  const first = await attach(home);
  await first.release();
  const second = await attach(home);
  await second.release();
  assert.is(second.url, first.url);

  const occupant = createServer().listen(portOf(first), "127.0.0.1");
  await once(occupant, "listening");
  const third = await attach(home);
  assert.is.not(third.url, first.url);
  await write(third, "served");
  await third.release();
  occupant.close();
});

test("racing processes get one server, which outlives its starter and ends with the last of them", async () => {
  const home = scratch();
  const clients = await Promise.all(Array.from({ length: 6 }, () => spawnClient(home)));
  const last = await spawnClient(home);
  assert.equal(new Set(clients.map(({ url }) => url)), new Set([last.url]));
  await Promise.all(clients.map((client, index) => (index % 2 ? client.kill() : client.release())));
  assert.equal(serversOf(home).map(isRunning), [true]);

  const [server] = serversOf(home);
  const supervisor = supervisorOf(server);
  await last.kill();
  await until(() => !isRunning(server) && !isRunning(supervisor));
});

test("clients that arrive while the server stops are served, and no two servers overlap", async () => {
  const home = scratch();
  let server = await attach(home);
  await write(server, "kept");
  for (let round = 0; round < 8; round++) {
    [, server] = await Promise.all([server.release(), attach(home)]);
    assert.is(await read(server), "kept");
    assert.is(serversOf(home).filter(isRunning).length, 1);
  }
  await server.release();
});

test("a killed server comes back at its address, until it has died too often", async () => {
  const home = scratch();
  const reports = [];
  const server = await attach(home, { report: (line) => reports.push(line) });
  await write(server, "kept");
  for (let deaths = 0; deaths <= MAX_RESTARTS; deaths++) {
    const pid = await nextServer(home, deaths);
    assert.is(await read(server), "kept");
    process.kill(pid, "SIGKILL");
  }
  assert.match(
    await until(() => reports.find((line) => line.includes("failed"))),
    /SIGKILL, after 5 restarts.*server\.log/,
  );
  await server.release();
  assert.not.ok(serversOf(home).some(isRunning));
});

test("a killed supervisor takes its server along, and the clients bring up one other at the same address", async () => {
  const home = scratch();
  const server = await attach(home);
  const others = await Promise.all([spawnClient(home), spawnClient(home)]);
  await write(server, "kept");
  process.kill(supervisorOf(serversOf(home)[0]), "SIGKILL");
  await nextServer(home, 1);
  assert.is(await read(server), "kept");
  assert.equal(serversOf(home).map(isRunning), [false, true]);
  await Promise.all([server, ...others].map((client) => client.release()));
  assert.not.ok(serversOf(home).some(isRunning));
});

test("what a crash or an editor leaves in the server's folder does not stop the next start", async () => {
  const home = scratch();
  await (await attach(home)).release();
  assert.not.ok(existsSync(join(home, "server", "supervisor.sock")));
  for (const name of ["supervisor.sock", "port", "lock"]) writeFileSync(join(home, "server", name), "rubbish");
  writeFileSync(join(home, "server", "password"), "");
  const server = await attach(home);
  await write(server, "served");
  await server.release();
});

test("a server that cannot start is one line with its own reason", async () => {
  const home = scratch();
  await (await attach(home)).release();
  renameSync(join(home, "server", "jetstream"), join(home, "aside"));
  writeFileSync(join(home, "server", "jetstream"), "");
  const error = await attach(home).catch((error) => error);
  assert.instance(error, UserError);
  assert.match(error.message, /^[^\n]*storage directory[^\n]*server\.log[^\n]*$/);
});

test("a home that is a file is one line that names it", async () => {
  const home = join(scratch(), "file");
  writeFileSync(home, "");
  const error = await attach(home).catch((error) => error);
  assert.instance(error, UserError);
  assert.match(error.message, `Cannot keep the store in ${home}`);
});

test.run();
