import { z } from "zod";

const path = z.string().describe("Relative to the workspace");

/** The tools of the built-in agent, by name, with their arguments. */
export const TOOL_INPUTS = {
  list: z.object({ path: path.optional() }),
  read: z.object({ path, page: z.int().min(1).optional().describe("From 1, the default") }),
  search: z.object({ pattern: z.string().describe("A regular expression; case is ignored"), path: path.optional() }),
  write: z.object({ path, content: z.string() }),
  edit: z.object({
    path,
    old: z.string().min(1).describe("Text that occurs exactly once in the file"),
    new: z.string().describe("What replaces it"),
  }),
  remove: z.object({ path }),
  bash: z.object({ command: z.string(), timeout: z.number().positive().optional().describe("In seconds") }),
  skill: z.object({ name: z.string() }),
  delegate: z.object({ name: z.string(), prompt: z.string().describe("All that the subagent needs to know") }),
};

export type ToolName = keyof typeof TOOL_INPUTS;
export type ToolInput<Name extends ToolName> = z.infer<(typeof TOOL_INPUTS)[Name]>;
