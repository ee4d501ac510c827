import { divertNotes, inert, note } from "./terminal.ts";

/** The least time between two plain lines of progress. */
const PLAIN_INTERVAL_MS = 5000;

interface Display {
  /** `isIdle` marks lines that are not worth being the first. */
  update(lines: string[], isIdle?: boolean): void;
  /** The next update is shown at once. */
  hurry?(): void;
  close(): void;
}

/** Progress on stderr: redrawn in a terminal, and else a line now and then. */
export async function openDisplay(): Promise<Display> {
  return process.stderr.isTTY && process.env.TERM !== "dumb" ? liveDisplay() : plainDisplay();
}

async function liveDisplay(): Promise<Display> {
  const { createLogUpdate } = await import("log-update");
  // A hidden cursor would stay hidden after a kill.
  const draw = createLogUpdate(process.stderr, { showCursor: true });
  let frame = "";
  divertNotes((line) => {
    draw.clear();
    process.stderr.write(`${line}\n`);
    if (frame) draw(frame);
  });
  return {
    update(lines) {
      frame = lines.map(inert).join("\n");
      draw(frame);
    },
    close() {
      divertNotes();
      draw.clear();
    },
  };
}

function plainDisplay(): Display {
  let shown = "";
  let resting: NodeJS.Timeout | undefined;
  let lines: string[] = [];
  function write(): void {
    resting = undefined;
    if (lines.join() === shown) return;
    shown = lines.join();
    lines.forEach(note);
    resting = setTimeout(write, PLAIN_INTERVAL_MS);
  }
  function stopResting(): void {
    clearTimeout(resting);
    resting = undefined;
  }
  return {
    update(latest, isIdle) {
      lines = latest;
      if (!resting && (shown || !isIdle)) write();
    },
    hurry: stopResting,
    close: stopResting,
  };
}
