import { counted } from "../../base/wording.ts";
import type { Application } from "../../client/index.ts";
import { agrees } from "../agreement.ts";
import type { Invocation } from "../invocation.ts";
import { note, print, show } from "../terminal.ts";
import { taskSpecificLines } from "../views/task-specifics.ts";
import { withClient } from "../with-client.ts";

interface ApplyFlags {
  to?: string;
  layout?: string;
  mode?: string;
  yes?: boolean;
}

function noteKept({ kept }: Application): void {
  for (const path of kept) note(`${path} holds something that the run never read, which is kept.`);
}

export function main({ global, flags: { to = "", layout, mode, yes }, operands: [task = ""] }: Invocation<ApplyFlags>) {
  async function confirm(application: Application): Promise<boolean> {
    const { diff, changed, directory, layout } = application;
    const lines = diff.replaceAll("\t", "    ").split("\n").slice(0, -1);
    if (!global.json) print(lines);
    else if (!yes) lines.forEach(note);
    noteKept(application);
    taskSpecificLines(application).forEach(note);
    const question = `Change ${counted(changed.length, "file")} in ${directory} (${layout} layout)?`;
    return yes || agrees("apply", question, "write these changes");
  }

  return withClient(global, async (client) => {
    const application = await client.apply(task, { to, layout, mode, confirm });
    const { changed, written, directory } = application;
    if (changed.length === 0) noteKept(application);
    const declined = changed.length === 0 ? `Nothing to change in ${directory}.` : "Nothing was written.";
    const done = `Changed ${counted(changed.length, "file")} in ${directory} (${application.layout} layout).`;
    show(global, application, [written ? done : declined]);
  });
}
