import { lookup } from "node:dns";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { BlockList, connect, isIP, isIPv6, type LookupFunction } from "node:net";
import type { Duplex } from "node:stream";
import type { Environment } from "../../base/environment.ts";
import { logFailure } from "../../base/logger.ts";
import { hostOf, isLoopback, proxyFor } from "../../base/network/proxies.ts";
import { askProxy, refusalBy, SIGN_IN_NEEDED, tunnelThrough } from "../../base/network/tunnel.ts";
import { following } from "../../base/signals.ts";
import { messageOf } from "../../base/user-error.ts";

const HTTP_PORT = 80;
const CHALLENGE = 'Basic realm="harness2"';
const REFUSAL = "The sandbox does not let this host through: add it to the agent's allowHosts.\n";

const OWN_ADDRESSES = new BlockList();
OWN_ADDRESSES.addSubnet("0.0.0.0", 8);
OWN_ADDRESSES.addSubnet("127.0.0.0", 8);
OWN_ADDRESSES.addSubnet("169.254.0.0", 16);
OWN_ADDRESSES.addSubnet("::", 127, "ipv6");
OWN_ADDRESSES.addSubnet("fe80::", 10, "ipv6");

/** The networks that the worker may be part of. */
const INNER_ADDRESSES = new BlockList();
for (const network of ["10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"]) {
  const [address = "", bits] = network.split("/");
  INNER_ADDRESSES.addSubnet(address, Number(bits), familyOf(address));
}

function familyOf(address: string) {
  return isIPv6(address) ? "ipv6" : "ipv4";
}

const isOutside = (address: string) => !OWN_ADDRESSES.check(address, familyOf(address));
const isPublicAddress = (address: string) => isOutside(address) && !INNER_ADDRESSES.check(address, familyOf(address));

/** Whoever controls an allowed name could otherwise point it at the worker's own services. */
function lookupOf(isReachable: (address: string) => boolean): LookupFunction {
  return (host, options, done) =>
    lookup(host, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const reachable = found.filter(({ address }) => isReachable(address));
      done(reachable.length > 0 ? null : new Error(`${host} leads to the worker's own machine or network`), reachable);
    });
}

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

export interface ProxyRules {
  /** The worker's own, whose proxies lie beyond this one. */
  environment: Environment;
  allows(host: string, port: number): boolean;
  /** Every public host is allowed too. */
  isPublic?: boolean;
  /** The `Proxy-Authorization` that a request must hold, where others than the agent can connect. */
  authorization?: string;
}

/** An HTTP proxy to the allowed hosts alone. It listens nowhere: connections are handed to it. */
export function filteringProxy({ environment, allows, isPublic, authorization }: ProxyRules): Server {
  const isStranger = ({ headers }: IncomingMessage) =>
    authorization && headers["proxy-authorization"] !== authorization;

  function destination(address: string) {
    if (!address.startsWith("http://") || !URL.canParse(address)) return undefined;
    const url = new URL(address);
    const [host, port] = [hostOf(url), Number(url.port || HTTP_PORT)];
    const isNamed = allows(host, port);
    // An address is not looked up, and a company's proxy does its own looking.
    if (!isNamed && !(isPublic && !isLoopback(host) && (!isIP(host) || isPublicAddress(host)))) return undefined;
    const isReachable = isNamed ? (address: string) => isLoopback(host) || isOutside(address) : isPublicAddress;
    return { url, route: { host, port, lookup: lookupOf(isReachable), autoSelectFamily: true } };
  }

  async function forward(asked: IncomingMessage, answer: ServerResponse): Promise<void> {
    if (isStranger(asked)) return void answer.writeHead(SIGN_IN_NEEDED, { "proxy-authenticate": CHALLENGE }).end();
    const { url, route } = destination(asked.url ?? "") ?? {};
    if (!url) return void answer.writeHead(403).end(REFUSAL);
    const proxy = proxyFor(url, environment);
    // A proxy may quote a request, credentials included, in its answer to TRACE and on its error pages.
    const guardsCredentials = proxy?.headers["proxy-authorization"] !== undefined;
    if (guardsCredentials && asked.method === "TRACE") return void answer.writeHead(405).end();
    const { "proxy-authorization": _own, ...headers } = asked.headers;
    const head = { method: asked.method, headers: { ...headers, host: url.host } };
    const path = url.pathname + url.search;
    const onward = proxy
      ? askProxy(proxy, environment, { ...head, path: url.origin + path })
      : request({ ...route, ...head, path, agent: false });
    answer.on("close", () => onward.destroy());
    const [reply] = (await once(asked.pipe(onward).on("error", logBreak), "response")) as [IncomingMessage];
    const status = Math.max(reply.statusCode ?? 0, 100);
    if (proxy && status === SIGN_IN_NEEDED) throw refusalBy(proxy, url.host, status);
    if (guardsCredentials && status >= 400) return void answer.writeHead(status).end();
    answer.writeHead(status, reply.rawHeaders);
    reply.on("error", (error) => {
      logBreak(error);
      answer.destroy();
    });
    reply.pipe(answer);
  }

  async function tunnel(asked: IncomingMessage, inside: Duplex, head: Buffer): Promise<void> {
    inside.on("error", logBreak);
    if (isStranger(asked)) {
      return void inside.end(`HTTP/1.1 407 Sign in\r\nProxy-Authenticate: ${CHALLENGE}\r\nConnection: close\r\n\r\n`);
    }
    const { url, route } = destination(`http://${asked.url}`) ?? {};
    if (!url || !route) return void inside.end(`HTTP/1.1 403 Not in allowHosts\r\n\r\n${REFUSAL}`);
    const target = `${url.hostname}:${route.port}`;
    const proxy = proxyFor(new URL(`https://${target}`), environment);
    const hangUp = following();
    inside.on("close", () => hangUp.abort());
    const outside = proxy
      ? await tunnelThrough(proxy, environment, target, hangUp.signal)
      : connect({ ...route, allowHalfOpen: true, signal: hangUp.signal });
    if (!proxy) await once(outside, "connect");
    inside.write("HTTP/1.1 200 Connected\r\n\r\n");
    outside.write(head);
    splice(inside, outside);
  }

  const server = createServer((asked, answer) =>
    forward(asked, answer).catch((error) =>
      answer.headersSent ? answer.destroy() : answer.writeHead(502).end(whyNot(error)),
    ),
  );
  return server.on("connect", (asked, inside, head) =>
    tunnel(asked, inside, head).catch((error) => inside.end(`HTTP/1.1 502 Bad Gateway\r\n\r\n${whyNot(error)}`)),
  );
}

function whyNot(error: unknown): string {
  logFailure("warn", "an allowed host is out of reach")(error);
  return `${messageOf(error)}\n`;
}
