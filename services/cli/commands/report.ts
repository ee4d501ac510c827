import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { refusal, refuseFile } from "../../base/refusal.ts";
import { reportCsv } from "../../outputs/report/csv.ts";
import { reportPage } from "../../outputs/report/page.ts";
import type { Invocation } from "../invocation.ts";
import { note, show } from "../terminal.ts";
import { reportLines } from "../views/report.ts";
import { withClient } from "../with-client.ts";

async function save(path: string, content: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true }).catch(refuseFile(dirname(path)));
  await writeFile(path, content).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "EISDIR") throw refusal(path, "is a folder; name a file in it");
    refuseFile(path)(error);
  });
  note(`Wrote ${path}`);
}

export async function main({ global, flags: { csv, html }, operands }: Invocation<{ csv?: string; html?: string }>) {
  if (csv && html && resolve(csv) === resolve(html)) throw refusal("--html", "is also the --csv file; name another");
  const report = await withClient(global, (client) => client.report(operands));
  if (csv) await save(csv, reportCsv(report));
  if (html) await save(html, reportPage(report));
  show(global, report, reportLines(report));
}
