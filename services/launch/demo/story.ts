import { Library, LibraryEntry } from "../../../events/refine/library.ts";
import { type ShownEventOf, ShownTaskEvent } from "../../../events/refine/shown-events.ts";
import { type BlobReader, getText, getValue } from "../../base/blobs/blobs.ts";
import { oneLine } from "../../base/wording.ts";
import type { LogEvent } from "../../outputs/log-events.ts";

const MAX_QUOTED_CHARS = 400;

/** An event, with the task that it belongs to. */
export type StoryEvent<Event = ShownTaskEvent> = Event & { task: string };
type Stage = StoryEvent<ShownEventOf<"stage.ended">>;

/** A heading, and facts as labelled lines. */
export interface Episode {
  title: string;
  facts: [label: string, text: string][];
}

export async function storyEventsIn(events: AsyncIterable<LogEvent>): Promise<StoryEvent[]> {
  const records: StoryEvent[] = [];
  for await (const { task, type, data } of events) {
    if (task !== null) records.push({ ...ShownTaskEvent.parse({ ...data, type }), task });
  }
  return records;
}

/** What is worth a look in a run, told from its log alone. What did not happen is left out. */
export async function episodesOf(log: StoryEvent[], blobs: BlobReader): Promise<Episode[]> {
  const passes = log.filter(({ type }) => type === "pass.opened");
  const generations = new Map(passes.map(({ task, generation }) => [task, generation]));
  const current = log.filter(({ task, generation }) => generations.get(task) === generation);
  // Stages end in a different order on each run; sorted, they tell the same story every time.
  const stages = current
    .filter((record) => record.type === "stage.ended")
    .sort((a, b) => placeOf(a).localeCompare(placeOf(b), "en"));
  const episodes = [await repairedEdit(stages, blobs), await passedLesson(stages, current, blobs)];
  return episodes.filter((episode) => episode !== undefined);
}

async function repairedEdit(stages: Stage[], blobs: BlobReader): Promise<Episode | undefined> {
  const stage = stages.find(({ rejections, error }) => rejections.length > 0 && error === null);
  if (!stage) return undefined;
  return {
    title: "An edit was rejected, then repaired",
    facts: [
      ["Where", placeOf(stage)],
      ["Reason", quoted(stage.rejections.flat().join(" "))],
      ["Repair", quoted(await notesOf(stage, blobs))],
    ],
  };
}

async function passedLesson(stages: Stage[], log: StoryEvent[], blobs: BlobReader): Promise<Episode | undefined> {
  for (const stage of stages) {
    const notes = (await notesOf(stage, blobs)).split("\n");
    for (const { task, entry } of await libraryOf(stage, log, blobs)) {
      const use = notes.find((line) => line.includes(task));
      if (!use) continue;
      const { lesson } = await getValue(blobs, LibraryEntry, entry);
      return {
        title: "A lesson reached a later task",
        facts: [
          ["From", quoted(task)],
          ["Lesson", quoted(lesson)],
          ["To", placeOf(stage)],
          ["Notes", quoted(use)],
        ],
      };
    }
  }
  return undefined;
}

async function libraryOf({ task, mode }: Stage, log: StoryEvent[], blobs: BlobReader): Promise<Library> {
  const pins = log.filter((record) => record.type === "library.pinned");
  const library = pins.find((pin) => pin.task === task && pin.mode === mode)?.library;
  return library ? getValue(blobs, Library, library) : [];
}

async function notesOf({ notes }: Stage, blobs: BlobReader): Promise<string> {
  return notes ? getText(blobs, notes) : "";
}

function placeOf({ task, mode, label }: Stage): string {
  return quoted(`${task}, ${mode} mode, stage ${label}`);
}

function quoted(text: string): string {
  return oneLine(text, MAX_QUOTED_CHARS);
}
