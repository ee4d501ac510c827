// Python's `random.Random(text).shuffle`, so that a seed gives the order that the method's authors ran.
import { createHash } from "node:crypto";

const STATE_WORDS = 624;
const TWIST_OFFSET = 397;

export function shuffled<Item>(items: readonly Item[], seed: string): Item[] {
  const next = mersenneTwister(keyOf(seed));
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    let pick: number;
    // Ends soon: at least half of all draws are in range.
    do pick = next() >>> Math.clz32(last + 1);
    while (pick > last);
    [result[last], result[pick]] = [result[pick] as Item, result[last] as Item];
  }
  return result;
}

/** The text and then its SHA-512, as one big-endian integer, in 32-bit words from the least significant. */
function keyOf(seed: string): number[] {
  const words = [];
  const hex = Buffer.from(seed).toString("hex") + createHash("sha512").update(seed).digest("hex");
  for (let rest = BigInt(`0x${hex}`); rest > 0n; rest >>= 32n) words.push(Number(rest & 0xffffffffn));
  return words;
}

/** MT19937, started by its array method. */
function mersenneTwister(key: number[]): () => number {
  const state = new Uint32Array(STATE_WORDS);
  const at = (index: number) => state[index % STATE_WORDS] as number;
  const spread = (index: number, factor: number) => Math.imul(at(index) ^ (at(index) >>> 30), factor);

  state[0] = 19650218;
  for (let index = 1; index < STATE_WORDS; index++) state[index] = spread(index - 1, 1812433253) + index;
  let cursor = 1;
  const stir = (factor: number, addend: number) => {
    state[cursor] = (at(cursor) ^ spread(cursor - 1, factor)) + addend;
    if (++cursor < STATE_WORDS) return;
    state[0] = at(STATE_WORDS - 1);
    cursor = 1;
  };
  for (let step = 0; step < Math.max(STATE_WORDS, key.length); step++) {
    stir(1664525, (key[step % key.length] as number) + (step % key.length));
  }
  for (let step = 1; step < STATE_WORDS; step++) stir(1566083941, -cursor);
  state[0] = 0x80000000;

  let drawn = 0;
  return () => {
    const index = drawn++ % STATE_WORDS;
    const joined = (at(index) & 0x80000000) | (at(index + 1) & 0x7fffffff);
    let word = at(index + TWIST_OFFSET) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    state[index] = word;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  };
}
