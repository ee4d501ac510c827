import { digestOfBytes } from "../../../events/digest.ts";
import type { Body } from "./request.ts";

/** Enough that subagents' requests do not push out the main agent's last one. */
const REMEMBERED_REQUESTS = 32;
/** What a provider adds of its own, such as its instructions for using tools. */
const FRAMING_TOKENS = 1_000;

/** The size in bytes of each message, tool and other field of a request, by its digest. */
export type Pieces = Map<string, number>;

export function piecesOf(body: Body): Pieces {
  const pieces: Pieces = new Map();
  for (const [field, value] of Object.entries(body)) {
    for (const [index, item] of (Array.isArray(value) ? value : [value]).entries()) {
      const json = JSON.stringify(item);
      pieces.set(digestOfBytes(`${field} ${index} ${json}`), Buffer.byteLength(json));
    }
  }
  return pieces;
}

/**
 * Bounds a request's input from above. Text that no provider has counted yet counts one token per byte; counting a
 * whole conversation so would stop a call with most of its money unspent.
 */
export class InputBound {
  #counted: { pieces: Pieces; tokens: number }[] = [];

  mostTokens(pieces: Pieces): number {
    const bounds = [{ pieces: new Map(), tokens: 0 }, ...this.#counted].map((earlier) =>
      [...pieces].reduce((sum, [digest, bytes]) => sum + (earlier.pieces.has(digest) ? 0 : bytes), earlier.tokens),
    );
    return FRAMING_TOKENS + Math.min(...bounds);
  }

  remember(pieces: Pieces, tokens: number): void {
    this.#counted = [...this.#counted, { pieces, tokens }].slice(-REMEMBERED_REQUESTS);
  }
}
