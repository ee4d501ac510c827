/** A small sum keeps its digits, so that it never reads as free. */
export function dollars(usd: number): string {
  return usd > 0 && usd < 0.01 ? `$${usd.toLocaleString("en", { maximumSignificantDigits: 2 })}` : `$${usd.toFixed(2)}`;
}
