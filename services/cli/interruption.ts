import { EXIT } from "./exit-codes.ts";
import { note } from "./terminal.ts";

/** npm and npx pass on a Ctrl-C that the terminal has already delivered, so one press can arrive twice. */
const ECHO_MS = 100;

/** Aborted by the first Ctrl-C. The second ends the process at once, which is safe: a run's log survives any crash. */
export function interruption(words = "Stopping; finished work is kept."): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  function interrupt(): void {
    if (firstAt === undefined) {
      note(`${words} Press Ctrl-C again to exit at once.`);
      controller.abort();
      firstAt = performance.now();
    } else if (performance.now() - firstAt > ECHO_MS) {
      process.exit(EXIT.interrupted);
    }
  }
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, interrupt);
  return controller.signal;
}
