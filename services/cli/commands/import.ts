import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { verificationLines } from "../views/verification.ts";
import { withClient } from "../with-client.ts";

export function main({ global, operands: [file = ""] }: Invocation) {
  return withClient(global, async (client) => {
    const imported = await client.import(file);
    show(global, imported, [
      ...verificationLines(`Imported ${imported.run}`, imported),
      '"harness2 replay" writes its results, and "harness2 ui" shows it.',
      '"harness2 resume" runs the programs and endpoints that the archive names, with your keys: trust its maker first.',
    ]);
  });
}
