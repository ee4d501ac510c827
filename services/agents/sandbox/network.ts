import { connect } from "node:net";
import type { Duplex } from "node:stream";
import { ANY_HOST } from "../../../events/container.ts";
import type { Environment } from "../../base/environment.ts";
import { isLoopback, proxyVariables } from "../../base/network/proxies.ts";
import { allowsHost, parseHostRule } from "./hosts.ts";
import { filteringProxy, splice } from "./proxy.ts";

const LOOPBACK = "127.0.0.1";
const USUAL_PROXY_PORT = 3128;

/** An address inside the sandbox whose connections the worker takes. */
export interface Door {
  host: string;
  port: number;
  take(socket: Duplex): void;
}

export interface Network {
  doors: Door[];
  /** They lead a process to the proxy. */
  variables: Environment;
}

function directDoor(host: string, port: number): Door {
  const take = (socket: Duplex) => splice(socket, connect({ host, port, allowHalfOpen: true, noDelay: true }));
  return { host: host === "localhost" ? LOOPBACK : host, port, take };
}

/** The ways out of a sandbox. `ownNames` are hosts inside it. */
export function networkOf(
  allowHosts: string[],
  ports: number[],
  environment: Environment,
  ownNames: string[] = [],
): Network {
  const rules = allowHosts.flatMap((text) => parseHostRule(text) ?? []);
  const direct = [
    ...rules.flatMap(({ host, port }) => (port && isLoopback(host) ? directDoor(host, port) : [])),
    ...ports.map((port) => directDoor(LOOPBACK, port)),
  ];
  const doors = [...new Map(direct.map((door) => [`${door.host} ${door.port}`, door])).values()];
  let variables: Environment = {};
  const isPublic = allowHosts.includes(ANY_HOST);
  if (rules.length > 0 || isPublic) {
    let port = USUAL_PROXY_PORT;
    while (doors.some((door) => door.port === port)) port++;
    const proxy = filteringProxy({ environment, allows: (host, port) => allowsHost(rules, host, port), isPublic });
    doors.push({ host: LOOPBACK, port, take: (socket) => proxy.emit("connection", socket) });
    variables = proxyVariables({ http_proxy: `http://${LOOPBACK}:${port}`, no_proxy: ownNames.join() });
  }
  return { doors, variables };
}
