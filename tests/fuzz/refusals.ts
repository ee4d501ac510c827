import { ok } from "node:assert/strict";
import { UserError } from "../../services/base/user-error.ts";

/** Undefined for a clean refusal: a user error of one line, which names `place`. Any other error is a fault. */
export async function unlessRefused<Result>(place: string, work: () => Result): Promise<Awaited<Result> | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    ok(error.message.includes(place) && !/\p{Cc}/u.test(error.message), `an unclear refusal: ${error.message}`);
  }
}
