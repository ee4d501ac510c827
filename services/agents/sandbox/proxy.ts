import { lookup } from "node:dns";
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { BlockList, connect, type LookupFunction } from "node:net";
import type { Duplex } from "node:stream";
import { logFailure } from "../../base/logger.ts";
import { allowsHost, type HostRule, hostOf, isLoopback } from "./hosts.ts";

const HTTP_PORT = 80;
const REFUSAL = "The sandbox does not let this host through: add it to the agent's allowHosts.\n";

const OWN_ADDRESSES = new BlockList();
OWN_ADDRESSES.addSubnet("0.0.0.0", 8);
OWN_ADDRESSES.addSubnet("127.0.0.0", 8);
OWN_ADDRESSES.addSubnet("169.254.0.0", 16);
OWN_ADDRESSES.addSubnet("::", 127, "ipv6");
OWN_ADDRESSES.addSubnet("fe80::", 10, "ipv6");

/** Whoever controls an allowed name could otherwise point it at the worker's own services. */
const lookupOutside: LookupFunction = (host, options, done) =>
  lookup(host, { ...options, all: true }, (error, found) => {
    if (error) return done(error, []);
    const outside = found.filter(
      ({ address, family }) => isLoopback(host) || !OWN_ADDRESSES.check(address, family === 6 ? "ipv6" : "ipv4"),
    );
    done(outside.length > 0 ? null : new Error(`${host} leads to the worker's own machine`), outside);
  });

const logBreak = logFailure("debug", "a connection out of a sandbox broke");

/** Joins two connections. Each may finish sending before the other does. */
export function splice(inside: Duplex, outside: Duplex): void {
  inside.pipe(outside).pipe(inside);
  inside.on("error", logBreak).on("close", () => outside.destroy());
  outside.on("error", (error) => {
    logBreak(error);
    inside.destroy();
  });
}

/** An HTTP proxy to the allowed hosts alone. It listens nowhere: connections are handed to it. */
export function filteringProxy(rules: HostRule[]): Server {
  function destination(address: string) {
    if (!address.startsWith("http://") || !URL.canParse(address)) return undefined;
    const url = new URL(address);
    const [host, port] = [hostOf(url), Number(url.port || HTTP_PORT)];
    if (!allowsHost(rules, host, port)) return undefined;
    return { url, route: { host, port, lookup: lookupOutside, autoSelectFamily: true } };
  }

  function forward(asked: IncomingMessage, answer: ServerResponse): void {
    const { url, route } = destination(asked.url ?? "") ?? {};
    if (!url) return void answer.writeHead(403).end(REFUSAL);
    const headers = { ...asked.headers, host: url.host };
    const onward = request({ ...route, method: asked.method, path: url.pathname + url.search, headers, agent: false });
    onward.on("response", (reply) => {
      answer.writeHead(Math.max(reply.statusCode ?? 0, 100), reply.rawHeaders);
      reply.on("error", (error) => {
        logBreak(error);
        answer.destroy();
      });
      reply.pipe(answer);
    });
    onward.on("error", (error) => (answer.headersSent ? answer.destroy() : answer.writeHead(502).end(error.message)));
    answer.on("close", () => onward.destroy());
    asked.pipe(onward);
  }

  function tunnel(asked: IncomingMessage, inside: Duplex, head: Buffer): void {
    inside.on("error", logBreak);
    const { route } = destination(`http://${asked.url}`) ?? {};
    if (!route) return void inside.end(`HTTP/1.1 403 Not in allowHosts\r\n\r\n${REFUSAL}`);
    const outside = connect({ ...route, allowHalfOpen: true });
    const unreachable = (error: Error) => {
      logFailure("debug", "an allowed host is out of reach", { host: route.host })(error);
      inside.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    };
    inside.on("close", () => outside.destroy());
    outside.once("error", unreachable).once("connect", () => {
      inside.write("HTTP/1.1 200 Connected\r\n\r\n");
      outside.off("error", unreachable).write(head);
      splice(inside, outside);
    });
  }

  return createServer(forward).on("connect", tunnel);
}
