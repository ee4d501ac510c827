// The numbers of a list's items, in Word, PowerPoint and HTML alike.

/** From 0. Word and PowerPoint have nine levels. */
export const MAX_LIST_DEPTH = 8;
const MAX_SPELLED_NUMBER = 3_999;
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

export function spell(number: number, format = "decimal"): string {
  if (format === "none") return "";
  if (format === "decimalZero") return String(number).padStart(2, "0");
  if (!/(Letter|Roman)$/.test(format) || number < 1 || number > MAX_SPELLED_NUMBER) return String(number);
  const text = format.endsWith("Roman")
    ? roman(number)
    : String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  return format.startsWith("upper") ? text.toUpperCase() : text;
}

function roman(number: number): string {
  const numeral = ROMAN.find(([, value]) => value <= number);
  return numeral ? numeral[0] + roman(number - numeral[1]) : "";
}
