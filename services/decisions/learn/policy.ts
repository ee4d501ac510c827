import type { LearnCall } from "../../projections/learn/record.ts";
import type { Policy } from "../policy.ts";

export const learnPolicy: Policy = {
  // Once learning has gone on without a distiller, a second try would change the candidates in the middle of their race.
  isSettled: ({ isSettled = false }: LearnCall) => isSettled,
};
