// The ACP agents that need no settings of their own. This is only the table, so that reading settings loads no more.
import { basename } from "node:path";
import type { AgentSettings } from "../../../events/agent.ts";
import type { LayoutTarget } from "../../harness/layouts/layouts.ts";
import type { ProviderName } from "../providers.ts";

/** Those whose APIs the gateway can meter. */
export const ACP_PROVIDERS: ProviderName[] = ["anthropic", "openai", "google", "azure", "openai-compatible"];

export interface KnownAgent {
  name: "gemini" | "pi";
  title: string;
  program: string;
  npmPackage: string;
  testedVersion: string;
  /** The programs that it starts in turn. */
  helpers: string[];
  providers: ProviderName[];
  installAdvice: string;
}

const KNOWN: KnownAgent[] = [
  {
    name: "gemini",
    title: "Gemini CLI",
    program: "gemini",
    npmPackage: "@google/gemini-cli",
    testedVersion: "0.72.0",
    helpers: [],
    providers: ["google"],
    installAdvice: 'run "npm install -g @google/gemini-cli@0.72.0"',
  },
  {
    name: "pi",
    title: "pi",
    program: "pi-acp",
    npmPackage: "pi-acp",
    testedVersion: "0.0.34",
    helpers: ["pi"],
    providers: ["anthropic", "openai", "google", "openai-compatible"],
    installAdvice:
      'put Node 22.19 or newer first on PATH, and run "npm install -g pi-acp@0.0.34 @earendil-works/pi-coding-agent@1.11.0"',
  },
];

/** By its program's name, or by its package after a runner such as npx. */
export function knownAgent([program = "", ...words]: string[] = []): KnownAgent | undefined {
  const packages = words.map((word) => word.replace(/(?<=.)@[^/]*$/, ""));
  return KNOWN.find((known) => known.program === basename(program) || packages.includes(known.npmPackage));
}

/** Whose layout of a harness the agent loads from its workspace. */
export function layoutTargetOf({ kind, command }: Pick<AgentSettings, "kind" | "command">): LayoutTarget {
  return kind === "acp" && knownAgent(command)?.name === "gemini" ? "gemini" : kind;
}
