// The program behind an agent's `read-doc` command.

import { hasCode, PEER_GONE } from "../base/failures.ts";
import { printFiles } from "./read-files.ts";

const ACCEPT = "--accept-changes";
const USAGE = `usage: read-doc [${ACCEPT}] FILE...
Prints docx, xlsx, pptx, pdf, eml, html, ipynb, SQLite and text files as text.
Tracked changes are marked, unless ${ACCEPT} is given.`;

const args = process.argv.slice(2);
const files = args.filter((word) => word !== ACCEPT && word !== "--");
process.stdout.on("error", (error) => {
  // A reader such as `head` leaves once it has enough.
  if (hasCode(error, ...PEER_GONE)) process.exit();
  console.error(`read-doc: ${error.message}`);
  process.exit(1);
});
if (args.includes("--help") || args.includes("-h")) console.log(USAGE);
else if (files.length === 0) {
  console.error(USAGE);
  process.exitCode = 1;
} else {
  const allShown = await printFiles(
    files,
    { redlines: !args.includes(ACCEPT) },
    {
      text: (text) => process.stdout.write(text),
      problem: (line) => console.error(`read-doc: ${line}`),
    },
  );
  process.exitCode = allShown ? 0 : 1;
}
