import { sum } from "../../base/lists.ts";
import { normalQuantile, seededDraws, studentFactor, studentQuantile, tailOf } from "./chance.ts";

export const RESAMPLES = 2000;
/** Scores are ratios and means of ratios, so equal ones can differ in their last bits. */
export const TIE_WIDTH = 1e-9;
/** The confidence at which reports have been released. Their intervals must stay as they are. */
const RELEASED_CONFIDENCE = 0.95;

export interface Interval {
  low: number;
  high: number;
}

export const mean = (values: number[]): number | null => (values.length > 0 ? sum(values) / values.length : null);

/** The sample variance, of two values or more. */
export function varianceOf(values: number[]): number {
  const centre = sum(values) / values.length;
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

/**
 * An interval for the mean, by the percentile bootstrap. The same values give the same interval, in any order.
 * Null for equal values, whose interval of no width would claim certainty.
 */
export function bootstrapInterval(values: number[], confidence: number): Interval | null {
  const sorted = values.toSorted((one, other) => one - other);
  const count = sorted.length;
  if (count === 0 || (sorted[count - 1] as number) - (sorted[0] as number) < TIE_WIDTH) return null;
  const means = resampledMeans(Float64Array.from(sorted));
  const centre = sum(sorted) / count;
  const released = widenedInterval(means, centre, count, RELEASED_CONFIDENCE);
  if (confidence === RELEASED_CONFIDENCE) return released;
  const resampled = widenedInterval(means, centre, count, confidence);
  // With one seed, the resamples' own error leans the same way in every comparison of that many tasks.
  // At 0.9 that alone turns 5% of false gains into 6%, so Student's interval is the least.
  const reach = studentQuantile(1 - tailOf(confidence), count - 1) * Math.sqrt(varianceOf(sorted) / count);
  const [low, high] = [Math.min(resampled.low, centre - reach), Math.max(resampled.high, centre + reach)];
  if (confidence > RELEASED_CONFIDENCE) return { low, high };
  // The released interval has no such least, and a less sure one must not reach past it.
  return { low: Math.max(low, released.low), high: Math.min(high, released.high) };
}

/** In rising order. */
function resampledMeans(sorted: Float64Array): Float64Array {
  const count = sorted.length;
  const draw = seededDraws();
  const means = new Float64Array(RESAMPLES);
  for (let resample = 0; resample < RESAMPLES; resample++) {
    let total = 0;
    for (let drawn = 0; drawn < count; drawn++) total += sorted[draw(count)] as number;
    means[resample] = total / count;
  }
  return means.sort();
}

function widenedInterval(means: Float64Array, centre: number, count: number, confidence: number): Interval {
  // Too few resamples lie further out to place an end, so a surer interval is the released one, stretched.
  const tail = tailOf(Math.min(confidence, RELEASED_CONFIDENCE));
  const quantile = normalQuantile(1 - tailOf(confidence));
  // Plain percentiles are too narrow on few tasks: they divide the variance by n, and take it as known.
  const smallSampleFactor = Math.sqrt(count / (count - 1)) * studentFactor(quantile, count - 1);
  const factor = smallSampleFactor * (quantile / normalQuantile(1 - tail));
  const widened = (rank: number) => centre + ((means[rank] as number) - centre) * factor;
  const cut = Math.round(RESAMPLES * tail);
  return { low: widened(cut), high: widened(RESAMPLES - 1 - cut) };
}
