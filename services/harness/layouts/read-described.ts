// Finds the skills and subagents that an agent loads.

import { posix } from "node:path";
import { isWithin } from "../../base/paths.ts";
import { readFrontMatter } from "../front-matter.ts";
import { readTomlSubagent } from "./described-files.ts";
import type { Gathering } from "./gathering.ts";
import { whyNoGeminiSubagent } from "./gemini.ts";

/** Each skill or subagent that is there and does not reach the solver as one, with the reason. */
export type Dropped = Map<string, string>;

const SHALLOW_AGENTS = new Map([
  ["claude-code", "Claude Code"],
  ["gemini", "Gemini CLI"],
]);

/** `root` is a folder of skills, or one skill. Claude Code and Gemini CLI look one folder down, and the others at any depth. */
export function takeSkills(gathering: Gathering, root: string, dropped: Dropped): void {
  const { tree, layout } = gathering;
  if (root === ".") dropped.set("SKILL.md", "a whole project is not read as one skill; move it to skills/NAME/");
  const files = tree.filesAt(root);
  const heads = files
    .filter((place) => /\/skill\.md$/i.test(place))
    .sort((a, b) => a.split("/").length - b.split("/").length || (a < b ? -1 : 1));
  for (const head of heads) {
    if (gathering.has(head)) continue;
    const folder = posix.dirname(head);
    const { fields } = readFrontMatter(tree.text(head));
    const shallowAgent = SHALLOW_AGENTS.get(layout.name);
    if (shallowAgent && folder !== root && posix.dirname(folder) !== root) {
      dropped.set(folder, `${shallowAgent} loads no skill that lies deeper than ${root}/NAME`);
    } else if (layout.name === "gemini" && !fields.name) {
      dropped.set(folder, "Gemini CLI offers no skill without a name in its front matter");
    } else if (layout.name !== "claude-code" && !fields.description) {
      dropped.set(folder, "the agent offers no skill without a description in its front matter");
    } else {
      const path = gathering.freeName(`skills/${posix.basename(folder)}`, "/SKILL.md");
      gathering.note(path, folder);
      gathering.take(head, `${path}/SKILL.md`);
      for (const place of files.filter((file) => file.startsWith(`${folder}/`))) {
        gathering.take(place, path + place.slice(folder.length));
      }
    }
  }
  for (const [place, reason] of tree.leftOut) {
    const isSkill = place === root || posix.dirname(place) === root || /\/SKILL\.md$/.test(place);
    if (isSkill && isWithin(place, root)) dropped.set(place, reason);
  }
}

/** `root` is a folder of subagents, or one subagent. */
export function takeSubagents(gathering: Gathering, root: string, dropped: Dropped, isOfPlugin = false): void {
  const { tree, layout, taken, files } = gathering;
  const isToml = layout.name === "codex";
  for (const place of tree.filesAt(root)) {
    if (taken.has(place) || !place.endsWith(isToml ? ".toml" : ".md")) continue;
    const text = isToml ? readTomlSubagent(tree.text(place)) : tree.text(place);
    const { fields } = readFrontMatter(text ?? "");
    const refusedByGemini = layout.name === "gemini" && whyNoGeminiSubagent(root, place, fields);
    if (refusedByGemini) {
      dropped.set(place, refusedByGemini);
    } else if (text === undefined) {
      dropped.set(place, "a Codex subagent needs a description and developer_instructions");
    } else if (layout.name === "claude-code" && !isOfPlugin && !(fields.name && fields.description)) {
      dropped.set(place, "Claude Code loads no subagent without a name and a description");
    } else if (fields.mode !== "primary" && fields.disable !== true) {
      const name = (posix.relative(root, place) || posix.basename(place)).replace(/\.\w+$/, "");
      const path = `${gathering.freeName(`subagents/${name}`, ".md")}.md`;
      gathering.note(path, place);
      // The TOML file is carried, and its text is edited as Markdown.
      gathering.take(place, isToml ? undefined : path);
      if (isToml) files.set(path, Buffer.from(text));
    }
  }
  for (const [place, reason] of tree.leftOut) {
    if (isWithin(place, root)) dropped.set(place, reason);
  }
}
