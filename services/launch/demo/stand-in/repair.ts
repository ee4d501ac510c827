import type { Turns } from "./conversation.ts";
import { read, write } from "./tools.ts";

/** The one kind of rejection that the stand-in knows how to mend. */
const BROKEN_FRONT_MATTER = /skills\/([\w-]+)\/SKILL\.md: .*YAML/g;

/** The repair that the prompt's reasons call for, or undefined when it gives none. */
export function repairing(prompt: string): Turns<string> | undefined {
  const names = [...prompt.matchAll(BROKEN_FRONT_MATTER)].flatMap(([, name]) => name ?? []);
  return names.length > 0 ? quoteDescriptions(names) : undefined;
}

function* quoteDescriptions(names: string[]): Turns<string> {
  const paths = names.map((name) => `context/harness/skills/${name}/SKILL.md`);
  const texts = yield paths.map(read);
  const quoted = texts.map((text) => text.replace(/(?<=^description: ).*/m, (words) => JSON.stringify(words)));
  yield paths.map((path, index) => write(path, quoted[index] ?? ""));
  const notes = names.map((name) => `Repaired \`${name}\`: put its description in quotes, so that it reads as YAML.`);
  return `<notes>\n${notes.join("\n")}\n</notes>`;
}
