import type { Digest } from "../../events/digest.ts";
import type { LaunchPins } from "../../events/launch.ts";
import type { CallRecord, PassRecord } from "./task-record.ts";

export interface Delivery {
  /** One for each rollout that counts. That is its output, or its verification where it has one. Null is a rollout that delivered nothing. */
  outputs: (Digest | null)[];
  /** Why there is nothing to grade. An outage says nothing of an agent's skill, so it is not a zero. */
  problem: string | null;
  /** Where an arm is the mean of several rollouts, the number of each output's. */
  rollouts?: number[];
  calls: CallRecord[];
  /** Rollouts lost to an outage, so that it had fewer than planned. */
  failedRollouts: number;
  fellBack: number;
  selectionFallback: boolean;
}

const UNFINISHED = "it has not finished";

export const NOT_RUN: Delivery = {
  outputs: [],
  problem: UNFINISHED,
  calls: [],
  failedRollouts: 0,
  fellBack: 0,
  selectionFallback: false,
};

/** What a method's runs deliver for grading, by arm. */
export interface Arms<Pass extends PassRecord = PassRecord, Pins = LaunchPins> {
  planned(pins: Pins): string[];
  /** How many rollouts an arm that is a mean has. */
  samples(pins: Pins): number;
  deliveries(pass: Pass): Map<string, Delivery>;
  /** Outputs of no arm that a later launch will want the grades of. */
  gradedAhead?(pass: Pass): (Digest | null)[];
}
