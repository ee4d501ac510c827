import { logFailure } from "../base/logger.ts";
import type { Store } from "./connection.ts";
import { streams } from "./names.ts";

/** Asks once: a health check must not wait out an outage. */
export function isHealthy({ manager }: Store): Promise<boolean> {
  return manager.streams.info(streams.queues).catch(logFailure("warn", "the health check failed")).then(Boolean);
}
