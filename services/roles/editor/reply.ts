import { cutTo, readTag } from "../tags.ts";

export const MAX_NOTES_CHARS = 20_000;

/** An editor's notes: what its `<notes>` hold or, where they hold nothing, the rest of the reply. */
export function parseNotes(reply: string): string {
  const { values, outside } = readTag(reply, "notes");
  return cutTo(values.join("\n\n") || outside.trim(), MAX_NOTES_CHARS);
}
