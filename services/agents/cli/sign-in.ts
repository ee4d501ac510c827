import { basename } from "node:path";
import type { AgentSettings } from "../../../events/agent.ts";
import type { ProviderName } from "../providers.ts";
import type { Adapter } from "./adapter.ts";

/** The API's hosts, and those that a subscription signs in at. */
const PROVIDER_HOSTS: Partial<Record<ProviderName, string[]>> = {
  anthropic: ["api.anthropic.com", "console.anthropic.com", "platform.claude.com", "claude.ai"],
  openai: ["api.openai.com", "auth.openai.com", "chatgpt.com"],
  google: ["generativelanguage.googleapis.com", "oauth2.googleapis.com"],
};

/** What the sandbox must open for a CLI that has no gateway. */
export function directRoute(provider: ProviderName, baseUrl: string | undefined): { hosts: string[]; ports: number[] } {
  if (!baseUrl) return { hosts: PROVIDER_HOSTS[provider] ?? [], ports: [] };
  const { hostname, host, port, protocol } = new URL(baseUrl);
  if (hostname !== "127.0.0.1" && hostname !== "localhost") return { hosts: [host], ports: [] };
  return { hosts: [], ports: [Number(port || (protocol === "https:" ? 443 : 80))] };
}

export function mountedSignIn({ signInFile }: Adapter, { mounts = [] }: AgentSettings): string | undefined {
  return mounts.find((mount) => basename(mount) === basename(signInFile));
}

/** Mounting the user's whole folder of settings would cover the files that deliver the harness. */
export function coveringMounts({ ownFolders, program, signInFile }: Adapter, { mounts = [] }: AgentSettings): string[] {
  return mounts
    .filter((mount) => ownFolders.some((folder) => `~/${folder}/`.startsWith(mount.replace(/\/*$/, "/"))))
    .map((mount) => `${mount} in mounts would hide the files that ${program} is given: name only ~/${signInFile}`);
}
