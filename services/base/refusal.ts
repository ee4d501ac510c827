import { closest, distance } from "fastest-levenshtein";
import { UserError } from "./user-error.ts";
import { someOf } from "./wording.ts";

const MAX_QUOTED_CHARACTERS = 120;
const MAX_LISTED = 8;

/** File names and settings may hold line breaks or terminal codes, so those are spelled out. */
export function refusal(place: string, problem: string): UserError {
  const spelled = (character: string) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return new UserError(`${place}: ${problem}`.replace(/\p{Cc}/gu, spelled));
}

/** Says that a word is not one of those known, and which one comes near, if any does. */
export function unknown(what: string, word: string, known: readonly string[]): string {
  const quoted = word.slice(0, MAX_QUOTED_CHARACTERS);
  const lowerCase = known.map((name) => name.toLowerCase());
  const typed = quoted.toLowerCase();
  const nearest = closest(typed, lowerCase) ?? "";
  const isSlip = distance(typed, nearest) <= Math.max(typed.length, nearest.length) / 2;
  const meant = known[isSlip ? lowerCase.indexOf(nearest) : lowerCase.findIndex((name) => name.includes(typed))];
  const advice = meant ? `did you mean "${meant}"?` : `use one of ${someOf([...known], MAX_LISTED)}`;
  return `unknown ${what} "${quoted}"; ${advice}`;
}

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "not found; check the path, and where it leads if it is a link",
  ENOTDIR: "is not a folder; check the path",
  EACCES: "permission denied; change its permissions",
  EEXIST: "is in the way; move it, or choose another folder",
  ELOOP: "is a link that leads back to itself; remove it",
};

/** A `catch` handler for a file-system call on a path of the user's. */
export function refuseFile(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw refusal(path, FILE_PROBLEMS[error.code ?? ""] ?? error.message);
  };
}

/** Runs a blocking file-system call, and refuses a failure as `refuseFile` does. */
export function onFile<Result>(path: string, call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    return refuseFile(path)(error as NodeJS.ErrnoException);
  }
}
