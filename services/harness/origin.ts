import { z } from "zod";
import { RelativePath } from "../../events/relative-path.ts";
import type { Files } from "../base/blobs/folder.ts";
import { jsonIn } from "../base/failures.ts";
import { ORIGIN_PATH } from "./surface.ts";
import { savedText } from "./texts.ts";

export const AgentLayoutName = z.enum(["claude-code", "codex", "opencode", "gemini"]);
export type AgentLayoutName = z.infer<typeof AgentLayoutName>;

/** How a harness lay in the project that it was read from. Paths are the project's, unless a field says otherwise. */
export const Origin = z.object({
  layout: AgentLayoutName,
  /** By a file's or a skill's folder's path in the harness, where it lay if that is not the layout's usual place. */
  places: z.record(z.string(), RelativePath).default({}),
  /** Whether a file is executable, where its first line says otherwise. */
  executable: z.record(z.string(), z.boolean()).default({}),
  /** Links, each with the file of the harness that it leads to. */
  links: z.record(RelativePath, RelativePath).default({}),
  /** Ordinary project files that the harness names. */
  spares: z.array(RelativePath).default([]),
  /** The folders of Claude Code plugins. The project's top is ".". */
  plugins: z.array(z.literal(".").or(RelativePath)).default([]),
  /** The instruction file as it was, if it has marked sections. */
  marked: z.string().optional(),
});
export type Origin = z.infer<typeof Origin>;

/** Undefined for a harness that was written in the portable layout. */
export function originOf(harness: Files): Origin | undefined {
  return Origin.safeParse(jsonIn(savedText(harness.get(ORIGIN_PATH)))).data;
}
