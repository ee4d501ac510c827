import { format, getFormatDateInfo, getFormatFromId } from "numfmt";
import { tryParse } from "../../base/failures.ts";

const SIGNIFICANT_DIGITS = 15;
export const DAYS_FROM_1900_TO_1904 = 1462;
/** Ids from here on are a workbook's own. */
const FIRST_OWN_FORMAT = 82;

/** Excel shows a built-in date in the reader's own order of day and month, so no order is chosen here. */
export function builtInFormat(id: number): string {
  return id < FIRST_OWN_FORMAT ? getFormatFromId(id, "en").replace("m/d/yyyy", "yyyy-mm-dd") : "General";
}

/** A number as a cell or a chart shows it. A format that cannot be applied is named beside the bare number. */
export function shownNumber(value: number, code = "General", date1904 = false): string {
  // The general format would round a long account number.
  const bare = String(Number(value.toPrecision(SIGNIFICANT_DIGITS)));
  if (/^(General|@|)$/i.test(code)) return bare;
  // A currency's locale does not change Excel's decimal sign.
  const pattern = code.replace(/(\[\$[^\]-]+)-[^\]]*/g, "$1");
  const shown = tryParse(() => {
    // A length of time, as in `[h]:mm`, is the same whichever day the calendar starts on.
    const isShifted = date1904 && getFormatDateInfo(pattern).type.startsWith("date");
    return format(pattern, isShifted ? value + DAYS_FROM_1900_TO_1904 : value).trim();
  }).data;
  return shown || `${bare} [format: ${code}]`;
}
