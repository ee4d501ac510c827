import { z } from "zod";
import { type Format1, messagesOf, type Vocabulary } from "../message.ts";
import { recorded } from "../reason-fields.ts";
import { PinnedTask } from "../task.ts";
import { RefineEvent, RefineRunEvent } from "./events.ts";
import { refineReason, sayOfRefine } from "./reasons.ts";
import { REFINE } from "./terms.ts";

function upcastEvent(event: Format1["events"][number]): object {
  if (event.type === "launch.started") return { ...event, pins: { ...(event.pins as object), method: REFINE } };
  // The selector's own words are a fact of the call, which replay goes on checking.
  const isQuoted = event.type === "selection.made" && event.ok && !event.trivial;
  return {
    ...recorded(event),
    ...(isQuoted ? { why: refineReason("selector-said", { text: String(event.why) }) } : {}),
  };
}

export const refineVocabulary: Vocabulary = {
  method: REFINE,
  ...messagesOf(RefineRunEvent, RefineEvent),
  tasks: z.array(PinnedTask),
  say: sayOfRefine,
  upcast: ({ task, events }) => ({ task, events: events.map(upcastEvent) }),
};
