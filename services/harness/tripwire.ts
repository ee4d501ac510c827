import { chunksOfFile } from "../base/blobs/small-files.ts";

const UNMISTAKABLE_MARKERS = [
  "deterministic_eval_summary",
  "deterministic_eval_result",
  "judge_scope_and_deterministic_status",
  "Judge findings on the rendered result",
];
/** Ordinary data holds these keys too, so they count as a leak only in a harness or a lesson. */
const QUOTED_KEY_MARKERS = ['"passed_count"', '"pass_rate"', '"test_pass_rate"'];
const MARKERS = [...UNMISTAKABLE_MARKERS, ...QUOTED_KEY_MARKERS];
const LONGEST_MARKER_CHARS = Math.max(...MARKERS.map((marker) => marker.length));

/**
 * Whether the text holds grader output. It never says which marker, so that no message can quote one.
 * Lessons count as `harness`. A quoted key that `inherited` text already holds does not trip.
 */
export function holdsGraderMarker(text: string, where: "evidence" | "harness", inherited = ""): boolean {
  if (UNMISTAKABLE_MARKERS.some((marker) => text.includes(marker))) return true;
  return where === "harness" && QUOTED_KEY_MARKERS.some((key) => text.includes(key) && !inherited.includes(key));
}

/** The `evidence` check on a file of any size. */
export async function fileHoldsGraderMarker(path: string): Promise<boolean> {
  let overlap = "";
  // Markers are ASCII, so one character per byte finds them wherever a chunk ends.
  for await (const chunk of chunksOfFile(path)) {
    const window = overlap + chunk.toString("latin1");
    if (holdsGraderMarker(window, "evidence")) return true;
    overlap = window.slice(-LONGEST_MARKER_CHARS);
  }
  return false;
}

/** For a message that quotes a model's words and will itself become evidence. */
export function withoutGraderMarkers(text: string): string {
  return MARKERS.reduce((rest, marker) => rest.replaceAll(marker, "[withheld]"), text);
}

/**
 * The one test for answer-key paths. A pattern matches a relative path, or a folder on the way to it, from the
 * path's start or after any slash. Case counts, `*` crosses slashes and `?` is one character.
 */
export function answerKeyMatcher(patterns: string[]): (path: string) => boolean {
  const globs = patterns
    .map((pattern) => plainPath(pattern.trim()))
    .filter((pattern) => pattern !== "")
    .map((pattern) => `*/${pattern.replace(/^(?:\*\*\/)+/, "")}/*`);
  return (path) => {
    const plain = `/${plainPath(path)}/`;
    return globs.some((glob) => matchesGlob(glob, plain));
  };
}

function plainPath(path: string): string {
  return path
    .normalize()
    .split(/[\\/]/)
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}

/** Glob libraries build a regular expression, which a crafted name can stall. This retries only the latest star. */
function matchesGlob(glob: string, text: string): boolean {
  let [inGlob, inText, afterStar, starEnd] = [0, 0, -1, 0];
  while (inText < text.length) {
    if (glob[inGlob] === "*") [afterStar, starEnd] = [++inGlob, inText];
    else if (glob[inGlob] === "?" || glob[inGlob] === text[inText]) [inGlob, inText] = [inGlob + 1, inText + 1];
    else if (afterStar >= 0) [inGlob, inText] = [afterStar, ++starEnd];
    else return false;
  }
  return /^\**$/.test(glob.slice(inGlob));
}
