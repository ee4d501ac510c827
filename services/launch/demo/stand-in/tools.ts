import type { ToolInput, ToolName } from "../../../agents/builtin/tool-inputs.ts";
import type { ToolCall } from "./conversation.ts";

export function call<Name extends ToolName>(name: Name, input: ToolInput<Name>): ToolCall {
  return { name, input };
}

export const list = (path: string) => call("list", { path });
export const read = (path: string) => call("read", { path });
export const write = (path: string, content: string) => call("write", { path, content });

/** The files in what `list` answered, by their path inside the listed folder. */
export function listed(listing: string, folder: string): string[] {
  return [...listing.matchAll(/^(.+) \(\d+ bytes\)$/gm)].map(([, path = ""]) => path.slice(folder.length + 1));
}
