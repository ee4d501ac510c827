import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { verificationLines } from "../views/verification.ts";
import { withClient } from "../with-client.ts";

export function main({ global, operands: [file = ""] }: Invocation) {
  return withClient(global, async (client) => {
    const exported = await client.export(file);
    show(global, { ...exported, file }, verificationLines(`Exported ${exported.run} to ${file}`, exported));
  });
}
