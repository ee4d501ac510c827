import { BlockList, isIPv6 } from "node:net";
import { tryParse } from "../../base/failures.ts";
import { refusal } from "../../base/refusal.ts";

const DEFAULT_PORT = 4222;
const HOST = /^([\w.-]+|\[[\da-f:.]+\])$/i;

export interface HostPort {
  /** An IPv6 address has no brackets here. */
  host: string;
  port: number;
}

/** An address with its secrets set apart, so that no message need show them. */
export interface ServerAddress extends HostPort {
  tls: boolean;
  user: string | undefined;
  password: string | undefined;
}

export function formatHostPort({ host, port }: HostPort): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function formatUrl(endpoint: HostPort, tls: boolean): string {
  return `${tls ? "tls" : "nats"}://${formatHostPort(endpoint)}`;
}

export function parseAddress(text: string): ServerAddress | undefined {
  const url = URL.parse(text.includes("://") ? text : `nats://${text}`);
  if (!url || !["nats:", "tls:"].includes(url.protocol) || !HOST.test(url.hostname)) return undefined;
  // What follows the host is the rest of a password that was not escaped.
  if (url.pathname.length > 1 || url.search || url.hash) return undefined;
  const signIn = tryParse(() => [url.username, url.password].map((part) => decodeURIComponent(part) || undefined)).data;
  if (!signIn) return undefined;
  const [user, password] = signIn;
  const host = url.hostname.replace(/[[\]]/g, "").toLowerCase();
  return { host, port: Number(url.port || DEFAULT_PORT), tls: url.protocol === "tls:", user, password };
}

export function parseAddresses(list: string, place: string): ServerAddress[] {
  const entries = list.split(",").filter((entry) => entry.trim() !== "");
  const addresses = entries.flatMap((entry) => parseAddress(entry.trim()) ?? []);
  if (addresses.length > 0 && addresses.length === entries.length) return addresses;
  throw refusal(place, "this is no address; write it as nats://HOST:PORT, with any sign in a password as %XX");
}

export function isLoopback(host: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return host === "localhost" || loopback.check(host, isIPv6(host) ? "ipv6" : "ipv4");
}
