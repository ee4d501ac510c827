// Where a home's server listens for other machines, when it is asked to.

import { refusal } from "../../base/refusal.ts";
import { type HostPort, isLoopback, parseAddress } from "../access/addresses.ts";
import { readCertificates, readKeyPair } from "../access/pem-files.ts";
import type { Listen } from "../server-options.ts";
import { LOOPBACK } from "./config.ts";

/** Port 0 asks for any free one. */
export type Listener = HostPort & Omit<Listen, "address">;

export async function checkedListener({ address, ...files }: Listen): Promise<Listener> {
  const endpoint = /^[^@/]+:\d+$/.test(address) ? parseAddress(address) : undefined;
  if (!endpoint) throw refusal("--listen", "this is no address; write it as HOST:PORT, such as 0.0.0.0:4222");
  await readKeyPair("--listen", files.certFile, files.keyFile);
  if (files.caFile) await readCertificates(files.caFile);
  return { host: endpoint.host, port: endpoint.port, ...files };
}

export function usesTls({ host, certFile }: Listener): boolean {
  return certFile !== undefined || !isLoopback(host);
}

export function isEveryInterface(host: string): boolean {
  return host === "0.0.0.0" || host === "::";
}

/** Where this machine's own commands find the server. */
export function localHostOf(listener: Listener | undefined): string {
  return listener && !isEveryInterface(listener.host) ? listener.host : LOOPBACK;
}

export function satisfies(actual: Listener | undefined, wanted: Listener): boolean {
  return actual?.host === wanted.host && actual.certFile === wanted.certFile && [0, actual.port].includes(wanted.port);
}
