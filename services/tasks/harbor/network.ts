import { isIP } from "node:net";
import type { z } from "zod";
import { ANY_HOST } from "../../../events/container.ts";
import { isLoopback } from "../../base/network/proxies.ts";
import { listOf, oneOf, string, type table } from "./lax.ts";

export const NETWORK_CHOICES = ["closed", "verifier", "public"] as const;
/** Who gets the public network where a task asks for it. */
export type NetworkChoice = (typeof NETWORK_CHOICES)[number];

const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/;

function isEntry(entry: string): boolean {
  if (entry.includes("%")) return false;
  if (/[:/]/.test(entry)) return isIP(entry.replace(/\/[\d.]+$/, "")) !== 0;
  const name = entry.replace(/^\*\./, "");
  return name.split(".").every((label) => LABEL.test(label)) && (name === entry || isIP(name) === 0);
}

const entry = string
  .transform((written) =>
    written
      .trim()
      .toLowerCase()
      .replace(/(?<!\.)\.+$/, ""),
  )
  .refine(isEntry, { error: 'must be a host, "*.host" or an address, with no scheme, port or path' });

export const NETWORK_FIELDS = {
  network_mode: oneOf("no-network", "public", "allowlist").optional(),
  allowed_hosts: listOf(entry).optional(),
};
export type NetworkRule = z.output<ReturnType<typeof table<typeof NETWORK_FIELDS>>>;

export const STRAY_HOSTS = { path: ["allowed_hosts"], error: 'needs network_mode = "allowlist" beside it' };

/** An empty list is let pass wherever the mode is known. */
export function hostsFitMode({ network_mode, allowed_hosts }: NetworkRule): boolean {
  if (network_mode === undefined) return allowed_hosts === undefined;
  return network_mode === "allowlist" || !allowed_hosts?.length;
}

/** The agent's or the verifier's own rule takes the place of the environment's. */
export function ruleOf(phase: NetworkRule, environment: NetworkRule): NetworkRule {
  return phase.network_mode === undefined ? environment : phase;
}

export function isRange(entry: string): boolean {
  return entry.includes("/");
}

/** To a task, a loopback host is its own container. Passed on, it would be the worker's machine. */
export function hostsOf({ network_mode, allowed_hosts = [] }: NetworkRule, mayBePublic: boolean): string[] {
  if (network_mode === "public") return mayBePublic ? [ANY_HOST] : [];
  return allowed_hosts.flatMap((entry) => {
    const written = entry.includes(":") ? `[${entry}]` : entry;
    const host = URL.canParse(`http://${written}`) ? new URL(`http://${written}`).hostname : written;
    return isLoopback(host.replace(/^\*\.|[[\]]/g, "")) ? [] : host;
  });
}
