import type { Staffing } from "../../client/staffing.ts";
import { table } from "./table.ts";

export function staffingLines({ workers, unserved }: Staffing): string[] {
  const rows = workers.map(({ worker, calls, concurrency, roles }) => [
    worker,
    `${calls} of ${concurrency}`,
    roles.join(", ") || "-",
  ]);
  return [
    ...(rows.length > 0 ? ["", ...table([["WORKER", "CALLS", "ROLES IN THIS RUN"], ...rows])] : []),
    ...(unserved.length > 0 ? ["", ...unserved.map((line) => `Waiting: ${line}`)] : []),
  ];
}
