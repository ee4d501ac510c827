// Edits of JSON text that leave every other byte as it is. The parser's own `modify` indents the neighbours anew.
import { findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

const endOf = ({ offset, length }: Node) => offset + length;
const spliced = (text: string, from: number, to: number, put = "") => text.slice(0, from) + put + text.slice(to);

/** Sets a value, with the objects and lists that lead to it. An index past a list's end adds to the list. */
export function withValue(text: string, path: JSONPath, value: unknown): string {
  const own = nodeAt(text, path);
  if (own) return spliced(text, own.offset, endOf(own), JSON.stringify(value));
  const [above, key = ""] = [path.slice(0, -1), path.at(-1)];
  const parent = nodeAt(text, above);
  if (!parent) return withValue(text, above, typeof key === "number" ? [value] : { [key]: value });
  const last = parent.children?.at(-1);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = `\n${/^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", parent.offset) + 1))?.[0]}`;
  const gap = last ? text.slice(text.slice(0, last.offset).trimEnd().length, last.offset) : outer + step;
  const written = gap.includes("\n") ? JSON.stringify(value, null, step).replaceAll("\n", gap) : JSON.stringify(value);
  const entry = gap + (typeof key === "number" ? "" : `${JSON.stringify(key)}: `) + written;
  if (last) return spliced(text, endOf(last), endOf(last), `,${entry}`);
  const comments = text.slice(parent.offset + 1, endOf(parent) - 1).trimEnd();
  return spliced(text, parent.offset + 1, endOf(parent) - 1, comments + entry + outer);
}

export function withoutValue(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  const own = value?.parent?.type === "property" ? value.parent : value;
  if (!own?.parent?.children) return text;
  const { parent } = own;
  const at = own.parent.children.indexOf(own);
  const [previous, next] = [own.parent.children[at - 1], own.parent.children[at + 1]];
  const [from, to] = next
    ? [own.offset, next.offset]
    : previous
      ? [endOf(previous), endOf(own)]
      : [parent.offset + 1, endOf(parent) - 1];
  // Between values there is only space, a comma and comments, which stay.
  const around = text.slice(from, own.offset) + text.slice(endOf(own), to);
  const comments = around.replace(/\/\/.*|\/\*[\s\S]*?\*\/|,/g, (found) => (found === "," ? "" : found));
  return spliced(text, from, to, comments.trim() ? comments : "");
}
