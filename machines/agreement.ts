type Fields = Record<string, unknown>;

/**
 * Whether a logged value says what a machine has to say. Only facts count, never wording: a reason that format 1
 * recorded as a sentence stands for any reason, and the message of a failure is passed over. So is a limit that an
 * older reason did not name, since the call's own outcome holds it.
 */
export function agrees(logged: unknown, wanted: unknown): boolean {
  if (logged === wanted) return true;
  if (typeof logged !== "object" || typeof wanted !== "object" || !logged || !wanted) return false;
  if (Array.isArray(logged) !== Array.isArray(wanted)) return false;
  const [ours, theirs] = [wanted as Fields, logged as Fields];
  if (theirs.code === "recorded") return "code" in ours;
  const isWording = (name: string) =>
    (name === "message" && ours.kind === "failed") || (name === "stoppedAt" && "code" in ours && !(name in theirs));
  return Object.keys({ ...ours, ...theirs }).every((name) => isWording(name) || agrees(theirs[name], ours[name]));
}
