import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RunOptions } from "../../launch/settings/run-options.ts";
import { isBareFolder } from "../bare-folder.ts";
import { EXIT } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { table } from "../views/table.ts";
import { withClient } from "../with-client.ts";

export async function main({ global, flags: { live, ...options } }: Invocation<RunOptions & { live?: boolean }>) {
  // The server is checked by starting it, which makes a store.
  const scratch = (await isBareFolder(global)) ? await mkdtemp(join(tmpdir(), "harness2-check-")) : undefined;
  const home = scratch ?? global.home;
  const checks = await withClient({ ...global, home }, (client) => client.check(options, { live })).finally(
    () => scratch && rm(scratch, { recursive: true, force: true, maxRetries: 3 }),
  );
  show(global, checks, table(checks.map(({ ok, name, detail }) => [ok ? "ok" : "FAILED", name, detail])));
  return checks.every(({ ok }) => ok) ? EXIT.ok : EXIT.badInput;
}
