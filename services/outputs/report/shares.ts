// Scores and their differences as text. It imports nothing, so that the viewer's page can.

export const percent = (share: number | null): string => (share === null ? "-" : `${(share * 100).toFixed(1)}%`);

export const confidenceText = (confidence: number): string => `${Number((confidence * 100).toPrecision(12))}%`;

export function points(gap: number | null): string {
  if (gap === null) return "-";
  const size = Math.abs(gap * 100).toFixed(1);
  return size === "0.0" ? size : `${gap < 0 ? "-" : "+"}${size}`;
}
