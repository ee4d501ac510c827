import type { Environment } from "../environment.ts";

/** A shorter value is not masked: local servers take keys such as "x", which also occur in ordinary words. */
export const MIN_SECRET_CHARS = 8;
const MIN_LINE_CHARS = 32;
const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|COOKIE)S?(_|$)/i;
const PLAINLY_PUBLIC = /^(LANG|LANGUAGE|LC_\w+|TZ|TERM|SHELL|USER)$/;
const PASSWORD_IN_URL = /:\/\/(?:[^/@\s:]*:)?([^/@\s]+)@/g;
const MASK = "[secret]";

function spellingsOf(value: string): string[] {
  const base64 = Buffer.from(value).toString("base64").replace(/.?=+$/, "");
  return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(Buffer.from(value).toString()), base64];
}

/** Values that must never be stored. A mask is as long as what it hides, so a file of any format stays well formed. */
export class Secrets {
  readonly #needles: Buffer[];
  readonly longestBytes: number;

  /** The values of `named` variables and of all that are named like a secret, and any password in an address. */
  constructor(environment: Environment, named: (string | undefined)[]) {
    const values = Object.entries(environment).flatMap(([name, value = ""]) => [
      ...((named.includes(name) && !PLAINLY_PUBLIC.test(name)) || SECRET_NAME.test(name) ? [value.trim()] : []),
      ...[...value.matchAll(PASSWORD_IN_URL)].map(([, password = ""]) => password),
    ]);
    // Output may be split at line breaks, so each long line of a multi-line secret is masked by itself too.
    const lines = values
      .flatMap((value) => value.split("\n"))
      .map((line) => line.trim())
      .filter(({ length }) => length >= MIN_LINE_CHARS);
    const spellings = new Set(
      [...values, ...lines].filter((value) => value.length >= MIN_SECRET_CHARS).flatMap(spellingsOf),
    );
    this.#needles = [...spellings].map((spelling) => Buffer.from(spelling)).sort((a, b) => b.length - a.length);
    this.longestBytes = this.#needles[0]?.length ?? 0;
  }

  /** Returns the same bytes, not a copy, when they hold no secret. */
  mask(bytes: Uint8Array): Uint8Array {
    const view = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    let masked: Buffer | undefined;
    for (const needle of this.#needles) {
      for (let at = view.indexOf(needle); at >= 0; at = view.indexOf(needle, at + needle.length)) {
        masked ??= Buffer.from(view);
        masked.fill("*", at, at + needle.length).write(MASK, at);
      }
    }
    return masked ?? bytes;
  }

  maskText(text: string): string {
    const bytes = Buffer.from(text);
    const masked = this.mask(bytes);
    return masked === bytes ? text : masked.toString();
  }
}
