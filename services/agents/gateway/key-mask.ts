import type { Endpoint } from "../builtin/endpoint.ts";
import { MIN_SECRET_CHARS } from "../provider-fault.ts";

const MASK = "[key]";

function spellingsOf(key: Endpoint["key"]): string[] {
  if (!key || key.value.length < MIN_SECRET_CHARS) return [];
  const inJson = JSON.stringify(key.value).slice(1, -1);
  return [...new Set([key.value, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(key.value)])];
}

export function maskKey(text: string, key: Endpoint["key"]): string {
  return spellingsOf(key).reduce((masked, spelling) => masked.replaceAll(spelling, MASK), text);
}

/** Holds back only an end that could be the start of the key, so events are not delayed. */
export async function* maskKeyInStream(
  chunks: AsyncIterable<Uint8Array>,
  key: Endpoint["key"],
): AsyncGenerator<Buffer> {
  const spellings = spellingsOf(key);
  const longest = Math.max(0, ...spellings.map(({ length }) => length));
  let held = "";
  for await (const chunk of chunks) {
    // Keys are ASCII, and latin1 keeps every other byte as it is, even half a character.
    const text = maskKey(held + Buffer.from(chunk).toString("latin1"), key);
    held = text.slice(Math.max(0, text.length - longest));
    while (held && !spellings.some((spelling) => spelling.startsWith(held))) held = held.slice(1);
    yield Buffer.from(text.slice(0, text.length - held.length), "latin1");
  }
  yield Buffer.from(held, "latin1");
}
