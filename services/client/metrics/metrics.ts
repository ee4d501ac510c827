import { Registry } from "prom-client";
import { attemptMetrics } from "./attempts.ts";
import { launchMetrics } from "./launches.ts";

/** What a client that serves or works shows to Prometheus. */
export class Metrics {
  readonly #registry = new Registry();
  #ofWorker: ReturnType<typeof attemptMetrics> | undefined;
  #ofLaunches: ReturnType<typeof launchMetrics> | undefined;

  text(): Promise<string> {
    return this.#registry.metrics();
  }

  ofWorker(): ReturnType<typeof attemptMetrics> {
    this.#ofWorker ??= attemptMetrics(this.#registry, "harness2_worker");
    return this.#ofWorker;
  }

  ofLaunches(): ReturnType<typeof launchMetrics> {
    this.#ofLaunches ??= launchMetrics(this.#registry);
    return this.#ofLaunches;
  }
}
