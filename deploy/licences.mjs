import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A few packages ship no text of their licence, and only name it. */
function licenceOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (file) return readFileSync(join(folder, file), "utf8");
  const { license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  if (!license) throw new Error(`${folder} names no licence, so it cannot be bundled`);
  return `${license}${author ? `, by ${author.name ?? author}` : ""}\n`;
}

/** The licence of each package that has code in a bundle, from esbuild's `metafile`. */
export function licencesOf({ inputs }) {
  const folders = Object.keys(inputs).flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)]
    .sort()
    .map((folder) => `${folder}\n\n${licenceOf(folder)}`)
    .join("\n\n");
}
