import { refusal } from "../../base/refusal.ts";
import { counted } from "../../base/wording.ts";
import type { Application, LearnedApplication } from "../../client/index.ts";
import { agrees } from "../agreement.ts";
import type { Invocation } from "../invocation.ts";
import { note, print, show } from "../terminal.ts";
import { taskSpecificLines } from "../views/task-specifics.ts";
import { withClient } from "../with-client.ts";

interface ApplyFlags {
  to?: string;
  layout?: string;
  mode?: string;
  unproven?: boolean;
  yes?: boolean;
}

type Planned = Application | LearnedApplication;

function noteKept({ kept }: Planned): void {
  for (const path of kept) note(`${path} holds something that the run never read, which is kept.`);
}

export function main({ global, flags, operands: [task] }: Invocation<ApplyFlags>) {
  const { to = "", layout, mode, unproven, yes } = flags;
  if (task === undefined && mode)
    throw refusal("--mode", "chooses among a task's harnesses; name the task, or leave it out");
  if (task !== undefined && unproven)
    throw refusal("--unproven", "is for a learned harness; name no task, or leave it out");

  async function confirm(application: Planned): Promise<boolean> {
    const { diff, changed, directory, layout } = application;
    const lines = diff.replaceAll("\t", "    ").split("\n").slice(0, -1);
    if (!global.json) print(lines);
    else if (!yes) lines.forEach(note);
    noteKept(application);
    if ("task" in application) taskSpecificLines(application).forEach(note);
    const question = `Change ${counted(changed.length, "file")} in ${directory} (${layout} layout)?`;
    return yes || agrees("apply", question, "write these changes");
  }

  return withClient(global, async (client) => {
    const application = await (task === undefined
      ? client.applyLearned({ to, layout, unproven, confirm })
      : client.apply(task, { to, layout, mode, confirm }));
    const { changed, written, directory } = application;
    if (changed.length === 0) noteKept(application);
    const declined = changed.length === 0 ? `Nothing to change in ${directory}.` : "Nothing was written.";
    const done = `Changed ${counted(changed.length, "file")} in ${directory} (${application.layout} layout).`;
    show(global, application, [written ? done : declined]);
  });
}
