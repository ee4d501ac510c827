import { MIN_SECRET_CHARS } from "../../base/secrets/secrets.ts";
import type { Endpoint } from "../builtin/endpoint.ts";

const MASK = "[key]";

function spellingsOf(key: Endpoint["key"]): string[] {
  if (!key || key.value.length < MIN_SECRET_CHARS) return [];
  const inJson = JSON.stringify(key.value).slice(1, -1);
  return [...new Set([key.value, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(key.value)])];
}

export function maskKey(text: string, key: Endpoint["key"]): string {
  return spellingsOf(key).reduce((masked, spelling) => masked.replaceAll(spelling, MASK), text);
}
