export const RESAMPLES = 2000;
/** Five wins of five happen by chance once in 16 either way, so fewer than six tasks can never reach 95%. */
export const MIN_TASKS = 6;
/** Scores are ratios and means of ratios, so equal ones can differ in their last bits. */
export const TIE_WIDTH = 1e-9;

const SEED = 1;
const TAIL = 0.025;
const NORMAL_QUANTILE = 1.959964;

export interface Interval {
  low: number;
  high: number;
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number | null => (values.length > 0 ? sum(values) / values.length : null);

/**
 * A 95% interval for the mean, by the percentile bootstrap. The same values give the same interval, in any order.
 * Null for too few values, and for equal ones, whose interval of no width would claim certainty.
 */
export function bootstrapInterval(values: number[]): Interval | null {
  const sorted = Float64Array.from(values).sort();
  const count = sorted.length;
  if (count < MIN_TASKS || (sorted[count - 1] as number) - (sorted[0] as number) < TIE_WIDTH) return null;
  const draw = seededDraws(count);
  const means = new Float64Array(RESAMPLES);
  for (let resample = 0; resample < RESAMPLES; resample++) {
    let total = 0;
    for (let drawn = 0; drawn < count; drawn++) total += sorted[draw()] as number;
    means[resample] = total / count;
  }
  means.sort();
  const centre = sorted.reduce((total, value) => total + value) / count;
  const widened = (rank: number) => centre + ((means[rank] as number) - centre) * smallSampleFactor(count);
  const cut = RESAMPLES * TAIL;
  return { low: widened(cut), high: widened(RESAMPLES - 1 - cut) };
}

/**
 * Plain percentiles are too narrow on few tasks: they divide the variance by n, and take it as known.
 * The series is Cornish and Fisher's for Student's quantile over the normal one.
 */
function smallSampleFactor(count: number): number {
  const freedom = count - 1;
  const square = NORMAL_QUANTILE ** 2;
  const first = (square + 1) / 4;
  const second = (5 * square ** 2 + 16 * square + 3) / 96;
  const third = (3 * square ** 3 + 19 * square ** 2 + 17 * square - 15) / 384;
  return Math.sqrt(count / freedom) * (1 + first / freedom + second / freedom ** 2 + third / freedom ** 3);
}

/** Whole numbers below `limit`: a counter through MurmurHash3's finaliser, the same in Node and in a browser. */
function seededDraws(limit: number): () => number {
  let counter = SEED;
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * limit);
  };
}
