// A project's skills, slash commands and subagents.

import { posix } from "node:path";
import { z } from "zod";
import type { Files } from "../../base/blobs/folder.ts";
import { isWithin } from "../../base/paths.ts";
import { type Components, type DescribedComponent, describe } from "../components.ts";
import { Flag, readFrontMatter } from "../front-matter.ts";
import { GEMINI_SETTINGS } from "../layouts/gemini.ts";
import { placeOf } from "../layouts/places.ts";
import { geminiSkillSwitch } from "../layouts/settings-files.ts";
import type { Origin } from "../origin.ts";
import { textAt } from "../texts.ts";
import { geminiSubagentRules } from "./gemini-settings.ts";
import { hookEntries } from "./hook-entries.ts";
import type { Guidance, Skill, Subagent } from "./loaded-harness.ts";
import { scopeOf } from "./project-guidance.ts";
import { declaredBy } from "./settings-files.ts";
import { subagentRules } from "./tool-rules.ts";

const NESTED_SKILL = /^(.+)\/\.claude\/skills\/([^/]+)\/SKILL\.md$/;
const SkillNames = z.array(z.string()).or(z.string().transform((text) => text.split(/[\s,]+/)));

const isForModels = ({ fields }: DescribedComponent) => !Flag.safeParse(fields["disable-model-invocation"]).data;

function skillOf({ name, description, body, fields }: DescribedComponent, place: string, origin: Origin): Skill {
  const plugin = origin.plugins.toSorted().findLast((folder) => folder === "." || isWithin(place, folder));
  const hint = fields["argument-hint"];
  return {
    name,
    description: [description, fields.when_to_use, hint && `(arguments: ${[hint].flat().join(" ")})`]
      .filter(Boolean)
      .join(" "),
    body,
    plugin,
    hooks: hookEntries({ source: place, value: fields.hooks, plugin }),
  };
}

export function projectSkills(project: Files, origin: Origin, { skills }: Components): Skill[] {
  const isOn = geminiSkillSwitch(origin.layout === "gemini" ? textAt(project, GEMINI_SETTINGS) : "");
  const placed = skills
    .filter((skill) => isForModels(skill) && isOn(skill.name))
    .map((skill): Skill => {
      const place = placeOf(origin, skill.path);
      const { body } = readFrontMatter(textAt(project, place));
      return { ...skillOf({ ...skill, body }, place, origin), folder: posix.dirname(place) };
    });
  const names = new Set(placed.map(({ name }) => name));
  return [...placed, ...slashCommands(project, origin).filter(({ name }) => !names.has(name))];
}

/** Of all the agents, only Claude Code offers its commands to the model. */
export function slashCommands(project: Files, origin: Origin): Skill[] {
  if (origin.layout !== "claude-code") return [];
  const ofPlugins = origin.plugins.flatMap((plugin) =>
    ["commands", ...declaredBy(project, plugin, "commands").map(({ value }) => String(value))].map((path) =>
      posix.join(plugin, path).replace(/\/$/, ""),
    ),
  );
  return [...project.keys()].sort().flatMap((place) => {
    const root = [".claude/commands", ...ofPlugins].find((folder) => folder === "." || isWithin(place, folder));
    if (!root || !place.endsWith(".md")) return [];
    const name = (posix.relative(root, place) || posix.basename(place)).replace(/\.md$/, "").replaceAll("/", ":");
    const command = { ...describe(place, name, textAt(project, place), origin), name };
    return isForModels(command) ? skillOf(command, place, origin) : [];
  });
}

/** A skill of one folder is made known when the solver first works there. */
export function nestedSkills(project: Files, origin: Origin): Guidance[] {
  return [...project.keys()].sort().flatMap((path) => {
    const [, folder, name] = NESTED_SKILL.exec(path) ?? [];
    const skill = name && describe(path, name, textAt(project, path), origin);
    if (!folder || !skill || !isForModels(skill)) return [];
    return { path, text: `A skill. Read that file when this applies: ${skill.description}`, scope: [scopeOf(folder)] };
  });
}

export function projectSubagents(project: Files, origin: Origin, { subagents }: Components): Subagent[] {
  return subagents.map((subagent) => {
    const place = placeOf(origin, subagent.path);
    const { name, description, fields } = subagent;
    return {
      name,
      description,
      body: place.endsWith(".md") ? readFrontMatter(textAt(project, place)).body : subagent.body,
      hooks: skillOf(subagent, place, origin).hooks,
      rules: (origin.layout === "gemini" ? geminiSubagentRules : subagentRules)(fields),
      skills: SkillNames.safeParse(fields.skills).data ?? [],
    };
  });
}
