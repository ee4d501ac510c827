// The container has no network. The worker takes the connections to a few ports of its loopback.
import { once } from "node:events";
import { createServer, type Server } from "node:net";
import { PassThrough } from "node:stream";
import type { RequestOf } from "./protocol.ts";
import { offer } from "./streams.ts";

const MAX_CONNECTIONS = 256;

const open: { server: Server; arrivals: PassThrough }[] = [];

export const listeners = {
  async listen(address: RequestOf<"listen">): Promise<number> {
    const arrivals = new PassThrough();
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
      arrivals.write(`${offer(socket, socket)}\n`),
    );
    server.maxConnections = MAX_CONNECTIONS;
    await once(server.listen(address), "listening");
    open.push({ server, arrivals });
    return offer(arrivals);
  },

  closeListeners(): null {
    for (const { server, arrivals } of open.splice(0)) {
      server.close();
      arrivals.end();
    }
    return null;
  },
};
