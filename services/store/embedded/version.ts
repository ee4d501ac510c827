/** Older servers either cannot sync each write or can lose a stream in a crash. */
export const MIN_SERVER_VERSION = "2.10.23";

const PART_DIGITS = 9;

/** Text that sorts as its release does. A collator would do too, but loading one delays every command. */
function sortable(version: string): string {
  const [, ...parts] = /(\d+)\.(\d+)\.(\d+)/.exec(version) ?? [];
  return parts.map((part) => part.padStart(PART_DIGITS, "0")).join();
}

export function isSupportedVersion(version: string): boolean {
  return sortable(version) >= sortable(MIN_SERVER_VERSION);
}
