import { compose } from "./composer.ts";
import type { Briefing, Turns } from "./conversation.ts";
import { distil } from "./distiller.ts";
import { proposeDomain, proposeInvariant } from "./proposer.ts";
import { reflect } from "./reflector.ts";
import { NOT_UNDERSTOOD } from "./request.ts";
import { compare, select, triage } from "./selector.ts";
import { solve } from "./solver.ts";

/** By the heading that opens each packaged prompt. */
const ROLES = new Map<string, (briefing: Briefing) => Turns<string>>([
  ["# Solve the task", solve],
  ["# Propose: how the agent works", proposeInvariant],
  ["# Propose: what a practitioner knows", proposeDomain],
  ["# Compose", compose],
  ["# Compose this round", compose],
  ["# Select", select],
  ["# Triage", triage],
  ["# Compare", compare],
  ["# Reflect", reflect],
  ["# Distil", distil],
]);

/** The whole stand-in. Like a model, it knows only its prompt and what its tools return. */
export function* standIn(briefing: Briefing): Turns<string> {
  const role = ROLES.get(briefing.prompt.split("\n", 1)[0] ?? "");
  return role ? yield* role(briefing) : NOT_UNDERSTOOD;
}
