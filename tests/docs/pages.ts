import { readdirSync, readFileSync } from "node:fs";

const FENCE = /^```(\w*)\n([\s\S]*?)^```$/gm;

export const PAGES = [
  "README.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

export const textOf = (page: string) => readFileSync(page, "utf8");

export const proseOf = (page: string) => textOf(page).replace(FENCE, "");

export function blocksOf(page: string, language: string): string[] {
  return [...textOf(page).matchAll(FENCE)].flatMap(([, named, body]) => (named === language ? body : []));
}

/** The lines of a page's `sh` blocks. `words` end before any pipe or redirection. */
export function shellLinesOf(page: string) {
  const lines = blocksOf(page, "sh").join("").replaceAll("\\\n", " ").split("\n");
  return lines.flatMap((line) => {
    const [command, comment = ""] = line.split(/(?:^|\s)#/);
    const words = command
      .split(/ [|>] /)[0]
      .trim()
      .split(/\s+/);
    return words[0] ? { line, words, code: Number(/exit (\d+)/.exec(comment)?.[1] ?? 0) } : [];
  });
}
