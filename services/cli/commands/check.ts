import type { RunOptions } from "../../settings/run-options.ts";
import { EXIT } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { table } from "../views/table.ts";
import { withClient } from "../with-client.ts";

export async function main({ global, flags: { live, ...options } }: Invocation<RunOptions & { live?: boolean }>) {
  const checks = await withClient(global, (client) => client.check(options, { live }));
  show(global, checks, table(checks.map(({ ok, name, detail }) => [ok ? "ok" : "FAILED", name, detail])));
  return checks.every(({ ok }) => ok) ? EXIT.ok : EXIT.badInput;
}
