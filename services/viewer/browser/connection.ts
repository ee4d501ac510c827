import { computed, effect, signal } from "@preact/signals";
import type { Pulse } from "../streams.ts";
import { place, withParams } from "./address.ts";

const RECONNECT_MS = 1_000;

export const connection = signal<"connected" | "no-store" | "no-viewer" | "no-token">("connected");
/** Changes whenever an answer may have changed. */
export const version = signal(0);

const run = computed(() => place.value.run);
const isVisible = signal(!document.hidden);

/** Reconnects after any failure, which `EventSource` alone does not. Returns a function that stops it. */
export function listen<Data>(url: string, hear: (data: Data) => void, onLoss = () => {}): () => void {
  let source: EventSource;
  let timer: number | undefined;
  function open(): void {
    source = new EventSource(url);
    source.onmessage = ({ data }) => hear(JSON.parse(data));
    source.onerror = () => {
      source.close();
      onLoss();
      timer = window.setTimeout(open, RECONNECT_MS);
    };
  }
  open();
  return () => {
    clearTimeout(timer);
    source.close();
  };
}

function hearPulse(pulse: Pulse): void {
  connection.value = pulse.version === null ? "no-store" : "connected";
  if (pulse.version !== null) version.value++;
}

/** A `catch` handler for a request. The page shows a lost connection at its top, so the cause goes only to the console. */
export function logLoss(error: unknown): undefined {
  console.debug(error);
}

async function explainLoss(): Promise<void> {
  const answer = await fetch("/icon.svg", { method: "HEAD" }).catch(logLoss);
  connection.value = answer?.status === 401 ? "no-token" : "no-viewer";
}

export function stayConnected(): void {
  // A browser allows six connections to a host, so a hidden tab gives its own back.
  document.addEventListener("visibilitychange", () => {
    isVisible.value = !document.hidden;
  });
  effect(() =>
    isVisible.value ? listen(withParams("/api/pulses", { run: run.value }), hearPulse, explainLoss) : undefined,
  );
}
