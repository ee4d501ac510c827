import { UserError } from "../base/user-error.ts";
import { oneLine } from "../base/wording.ts";

const SHOWN_OUTPUT_CHARS = 300;

export interface Finding {
  name: string;
  ok: boolean;
  detail: string;
}

export async function finding(name: string, look: () => Promise<string>): Promise<Finding> {
  try {
    return { name, ok: true, detail: await look() };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { name, ok: false, detail: error.message };
  }
}

/** The first of some problems, and a count of the rest. */
export function firstOf([first, ...others]: string[]): string {
  return `${first}${others.length > 0 ? ` (and ${others.length} more)` : ""}`;
}

export const lastWords = (printed: string): string => oneLine(printed.slice(-SHOWN_OUTPUT_CHARS), SHOWN_OUTPUT_CHARS);
