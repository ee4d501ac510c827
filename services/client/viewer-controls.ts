// What `ui --allow-control` may do, by the functions that the commands use.
import { refusal } from "../base/refusal.ts";
import { serverProblem } from "../store/errors.ts";
import type { Controls } from "../viewer/controls.ts";
import { stop } from "./control.ts";
import { retire } from "./lessons.ts";
import { forecastResume, resume } from "./resuming.ts";
import type { Session } from "./session.ts";

export function controlsOf(session: Session): Controls {
  const closing = new AbortController();
  const resumed = new Map<string, Promise<void>>();
  const failures = new Map<string, string>();

  /** Resolves once the run is launched. It then goes on in this process. */
  function resumeHere(run: string, budgetUsd: string | undefined): Promise<void> {
    if (resumed.has(run)) throw refusal(`run "${run}"`, "is already running in this viewer");
    failures.delete(run);
    return new Promise((resolve, reject) => {
      let isLaunched = false;
      function launched(): void {
        if (!isLaunched) session.notice(`Resumed "${run}" here. Closing the viewer interrupts it.`);
        isLaunched = true;
        resolve();
      }
      function failed(error: unknown): void {
        reject(error);
        if (!isLaunched) return;
        failures.set(run, serverProblem(error));
        session.warn(`Run "${run}" has stopped: ${serverProblem(error)}`);
      }
      const hooks = { signal: closing.signal, onProgress: launched, onJudging: launched };
      const running = resume(session, { budgetUsd }, hooks, run).then(() => resolve(), failed);
      resumed.set(
        run,
        running.finally(() => resumed.delete(run)),
      );
    });
  }

  return {
    pause: (run) => stop(session, "paused", run),
    cancel: (run) => stop(session, "cancelled", run),
    retire: (run, task, mode) => retire(session, task, mode, run),
    forecast: (run) => forecastResume(session, run),
    resume: resumeHere,
    standingOf: (run) => ({ runsHere: resumed.has(run), failure: failures.get(run) }),
    async close() {
      closing.abort();
      await Promise.all(resumed.values());
    },
  };
}
