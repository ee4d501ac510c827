import { isUtf8 } from "node:buffer";
import { read } from "./read.ts";
import { search } from "./search.ts";
import type { ToolInput } from "./tool-inputs.ts";
import { defineTool, type Tool } from "./tools.ts";
import type { Workspace, WorkspaceEntry } from "./workspace.ts";

const MAX_LISTED_ENTRIES = 400;
const MAX_EDIT_BYTES = 8 * 2 ** 20;

export function readingTools(workspace: Workspace, signal: AbortSignal): Tool[] {
  return [
    defineTool("list", "List everything under a folder, with sizes.", ({ path }) => list(workspace, path ?? ".")),
    defineTool(
      "read",
      "Read a text file, a document (docx, xlsx, pptx, pdf, eml, ipynb, SQLite) or an image. A long text comes in pages.",
      (input, show) => read(workspace, input, show),
    ),
    defineTool(
      "search",
      "Find the lines that match a pattern, in one file or document, or in the text files under a folder.",
      ({ pattern, path }) => search(workspace, pattern, path ?? ".", signal),
    ),
  ];
}

export function writingTools(workspace: Workspace): Tool[] {
  return [
    defineTool("write", "Create or replace a file, and any folders on the way to it.", async ({ path, content }) => {
      await workspace.write(path, content);
      return `Wrote ${path}.`;
    }),
    defineTool("edit", "Replace one passage of a file.", (input) => edit(workspace, input)),
  ];
}

export function removeTool(workspace: Workspace): Tool {
  return defineTool("remove", "Delete a file, or a folder with all that it holds.", async ({ path }) => {
    await workspace.remove(path);
    return `Removed ${path}.`;
  });
}

async function list(workspace: Workspace, folder: string): Promise<string> {
  const { entries, complete } = await workspace.walk(folder, MAX_LISTED_ENTRIES);
  const describe = async ({ path, kind, isIgnored }: WorkspaceEntry) => {
    if (kind === "folder" && isIgnored) return `${path}/ (ignored: name it to list or search it)`;
    if (kind === "file") return `${path} (${await workspace.sizeOf(path)} bytes)`;
    return kind === "folder" ? `${path}/` : `${path} (a link or a special file)`;
  };
  const lines = (await Promise.all(entries.map(describe))).sort();
  if (!complete) lines.push("[There is more. List one folder, or search.]");
  return lines.join("\n") || "The folder is empty.";
}

async function edit(workspace: Workspace, input: ToolInput<"edit">): Promise<string> {
  const { path } = input;
  const text = await workspace.reading(path, async (file, size) => {
    if (size > MAX_EDIT_BYTES) throw new Error(`${path} is too large to edit: the limit is ${MAX_EDIT_BYTES} bytes.`);
    const bytes = await file.readFile();
    if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text, and an edit would damage it.`);
    return bytes.toString();
  });
  // Models write LF, whatever the file uses.
  const isCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  const asInFile = (passage: string) => (isCrlf ? passage.replace(/\r?\n/g, "\r\n") : passage);
  const parts = text.split(asInFile(input.old));
  if (parts.length !== 2)
    throw new Error(`The old text occurs ${parts.length - 1} times in ${path}; it must occur once.`);
  await workspace.write(path, parts.join(asInFile(input.new)));
  return `Edited ${path}.`;
}
