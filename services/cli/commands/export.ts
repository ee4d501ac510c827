import { z } from "zod";
import { text, word } from "../../base/parsing/fields.ts";
import { refusal } from "../../base/refusal.ts";
import { counted } from "../../base/wording.ts";
import { parseFlags } from "../../launch/settings/run-options.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { verificationLines } from "../views/verification.ts";
import { withClient } from "../with-client.ts";

const ExportFlags = z.object({ format: word(["archive", "atif"]), task: text }).partial();

export function main({ global, flags, operands: [file = ""] }: Invocation) {
  const { format, task } = parseFlags(ExportFlags, flags);
  if (task && format !== "atif") throw refusal("--task", "an archive holds the whole run; add --format atif");
  return withClient(global, async (client) => {
    if (format === "atif") {
      const written = await client.exportTrajectories(file, { task });
      return show(global, written, [
        `Wrote ${counted(written.trajectories.length, "trajectory", "trajectories")} of ${written.run} to ${file}, in ATIF.`,
        ...written.leftOut.map(({ path, reason }) => `  left out: ${path} (${reason})`),
      ]);
    }
    const exported = await client.export(file);
    show(global, { ...exported, file }, verificationLines(`Exported ${exported.run} to ${file}`, exported));
  });
}
