import type { LocationOptions } from "../launch/settings/location.ts";

export interface GlobalFlags extends LocationOptions {
  json?: boolean;
  logLevel?: string;
}

/** What a command's `main` is given. It may return an exit code. */
export interface Invocation<Flags = object> {
  operands: string[];
  flags: Flags;
  global: GlobalFlags;
}
