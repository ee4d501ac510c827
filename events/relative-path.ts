import { z } from "zod";

/** Ids and manifests come from workers and archives too, so a path that leaves its folder is refused on reading. */
export const RelativePath = z
  .string()
  .refine((path) => !path.includes("\0") && path.split("/").every((part) => !["", ".", ".."].includes(part)));
