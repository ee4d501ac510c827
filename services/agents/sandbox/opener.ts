// How the doors of a bubblewrap sandbox are opened.
import type { ChildProcess } from "node:child_process";
import { Server, type Socket } from "node:net";
import { logFailure } from "../../base/logger.ts";
import type { Door } from "./network.ts";

const MAX_CONNECTIONS_PER_DOOR = 256;

/**
 * Runs inside before the agent does. It listens on the sandbox's own loopback, hands the listeners to the worker and
 * ends, so no relay stays behind and no socket file is needed.
 */
const OPENER = `
const doors = JSON.parse(process.argv[1]);
let left = doors.length;
doors.forEach((door, index) => {
  const server = require("node:net").createServer().listen(door, () =>
    process.send(index, server, () => --left || process.once("disconnect", process.exit).disconnect()));
});`;

/** The arguments with which Node opens the doors. */
export function openerOf(doors: Door[]): [script: string, doors: string] {
  return [OPENER, JSON.stringify(doors)];
}

/** Serves the doors until the sandbox ends. */
export function serveDoors(doors: Door[], sandbox: ChildProcess): void {
  const open = new Set<Server | Socket>();
  let ended = false;
  sandbox.on("message", (index, server) => {
    const door = doors[Number(index)];
    if (!(server instanceof Server)) return;
    if (ended || !door) return void server.close();
    open.add(server);
    server.maxConnections = MAX_CONNECTIONS_PER_DOOR;
    server.on("error", logFailure("warn", "cannot accept a connection from a sandbox", { port: door.port }));
    server.on("connection", (socket) => {
      open.add(socket);
      socket.allowHalfOpen = true;
      door.take(socket.setNoDelay().on("close", () => open.delete(socket)));
    });
  });
  sandbox.once("exit", () => {
    ended = true;
    for (const each of open) each instanceof Server ? each.close() : each.destroy();
  });
}
