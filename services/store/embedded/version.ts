/** Older servers either cannot sync each write or can lose a stream in a crash. */
export const MIN_SERVER_VERSION = "2.10.23";

export function isSupportedVersion(version: string): boolean {
  const release = /\d+\.\d+\.\d+/.exec(version)?.[0];
  return release !== undefined && release.localeCompare(MIN_SERVER_VERSION, "en", { numeric: true }) >= 0;
}
