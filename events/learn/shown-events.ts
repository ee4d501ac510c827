// Learn's own events. They give no reasons, so they are shown as they are stored.
import { z } from "zod";
import { LearningEnded, PartEnded, PartWanted } from "./events.ts";

export const ShownLearnEvent = z.discriminatedUnion("type", [PartWanted, PartEnded, LearningEnded]);
export type ShownLearnEvent = z.infer<typeof ShownLearnEvent>;
