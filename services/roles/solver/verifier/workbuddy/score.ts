import { z } from "zod";

export const SCORE_FILE = "score.json";

const share = z.number().min(0).max(1).optional().catch(undefined);
const count = z.number().optional().catch(undefined);
const Score = z.object({
  reward: share,
  overall: share,
  test_pass_rate: share,
  tests_passed: count,
  tests_total: count,
});

/** As the method's authors read a score.json: a share outside 0 to 1 is passed over, and not clamped. */
export function scoreIn(json: unknown): number | undefined {
  const { reward, overall, test_pass_rate, tests_passed, tests_total = 0 } = Score.safeParse(json).data ?? {};
  const passed = tests_passed !== undefined && tests_total > 0 ? tests_passed / tests_total : undefined;
  return reward ?? overall ?? test_pass_rate ?? (passed && Math.min(Math.max(passed, 0), 1));
}
