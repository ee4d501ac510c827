// Moves the whole page to any event. On a task's pages it runs over that task's events only, or the chosen pass's.
import { useEffect, useRef, useState } from "preact/hooks";
import { go, here, type Params, param, place } from "./address.ts";
import { useKeys } from "./keys.ts";
import { answerTo, useLive } from "./query.ts";
import { clock, figure } from "./wording.ts";

const PLAY_STEP_MS = 350;
/** Browsers refuse a page that rewrites its address much more often. */
const MIN_SEEK_MS = 120;
const LATEST = Number.POSITIVE_INFINITY;
const ICONS = {
  back: "M4 3h1.5v10H4zM13 3v10L6 8z",
  forward: "M10.5 3H12v10h-1.5zM3 3v10l7-5z",
  play: "M4.5 2.5v11l9-5.5z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
};

function Control(props: { label: string; icon: keyof typeof ICONS; disabled?: boolean; onClick(): void }) {
  const { label, icon, ...rest } = props;
  return (
    <button type="button" class="control" aria-label={label} title={label} {...rest}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

/** The handle moves at once, and the address follows as fast as the server answers. */
function useSeeking(within: Params, answered: number | undefined) {
  const [held, setHeld] = useState<number>();
  const { current: seeking } = useRef<{ wanted?: number; isBusy?: boolean }>({});
  useEffect(() => setHeld((index) => (index === answered ? undefined : index)), [answered, held]);
  useEffect(() => () => void Object.assign(seeking, { wanted: undefined }), []);

  async function seek(index: number | undefined): Promise<void> {
    seeking.wanted = index;
    setHeld(index);
    if (index === undefined) return go(here({ at: undefined }), { replace: true });
    if (seeking.isBusy) return;
    seeking.isBusy = true;
    for (let sought: number | undefined; seeking.wanted !== undefined && seeking.wanted !== sought; ) {
      sought = seeking.wanted;
      const found = await answerTo("seek", { ...within, index: sought });
      if (found && seeking.wanted !== undefined) go(here({ at: found.seq }), { replace: true });
      if (!found) setHeld(undefined);
      await new Promise((resolve) => setTimeout(resolve, MIN_SEEK_MS));
    }
    seeking.isBusy = false;
  }
  return { held, seek };
}

export function Slider() {
  const { task } = place.value;
  const within = { task, pass: param("pass") };
  const { answer } = useLive("position", within);
  const { held, seek } = useSeeking(within, answer?.index);
  const [isPlaying, setPlaying] = useState(false);
  const { total = 0, event } = answer ?? {};
  const index = held ?? answer?.index ?? 0;
  const isPast = param("at") !== undefined;

  function moveTo(wanted: number): void {
    setPlaying(false);
    if (total > 0 || wanted === LATEST) void seek(wanted > total ? undefined : Math.max(wanted, 1));
  }
  function playOrPause(): void {
    if (!isPlaying && index >= total && total > 0) void seek(1);
    setPlaying(!isPlaying);
  }
  useEffect(() => {
    const timer = isPlaying
      ? setTimeout(() => (index < total ? seek(index + 1) : moveTo(LATEST)), PLAY_STEP_MS)
      : undefined;
    return () => clearTimeout(timer);
  }, [isPlaying, index, index < total]);
  useKeys({
    ArrowLeft: ({ shiftKey }) => moveTo(index - (shiftKey ? 10 : 1)),
    ArrowRight: ({ shiftKey }) => moveTo(index + (shiftKey ? 10 : 1)),
    "0": () => moveTo(1),
    l: () => moveTo(LATEST),
    p: playOrPause,
  });

  if (total === 0) return null;
  return (
    <footer class={`slider ${isPast ? "past" : ""}`}>
      <div>
        <span class="controls">
          <Control label="Previous event" icon="back" disabled={index <= 1} onClick={() => moveTo(index - 1)} />
          <Control label={isPlaying ? "Pause" : "Play"} icon={isPlaying ? "pause" : "play"} onClick={playOrPause} />
          <Control label="Next event" icon="forward" disabled={!isPast} onClick={() => moveTo(index + 1)} />
        </span>
        <input
          type="range"
          aria-label={task ? "Place in this task’s events" : "Place in the log"}
          min={1}
          max={total}
          value={index}
          style={{ "--filled": `${(100 * (index - 1)) / Math.max(total - 1, 1)}%` }}
          onInput={({ currentTarget: { valueAsNumber: wanted } }) => moveTo(wanted === total ? LATEST : wanted)}
        />
        <p>
          <span class="number">{`${figure(index)} of ${figure(total)}`}</span>
          {event && <time class="wide-only">{clock(event.time)}</time>}
          {event && <code>{event.type}</code>}
          <span class="phase">
            {event
              ? `${task ? "" : (event.task ?? "")} ${event.text}`
              : `before this ${within.pass ? "pass" : "task"} began`}
          </span>
        </p>
        <button type="button" class="latest" disabled={!isPast} onClick={() => moveTo(LATEST)}>
          {isPast ? "To latest" : "Latest"}
        </button>
      </div>
    </footer>
  );
}
