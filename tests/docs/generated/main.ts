// `npm run docs`: rewrites the parts of docs/ that come from the code.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { chartFiles } from "./chart-files.ts";
import { eventFiles } from "./event-files.ts";
import { referenceFiles } from "./reference-files.ts";

for (const [path, text] of Object.entries({ ...(await chartFiles()), ...eventFiles(), ...referenceFiles() })) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  console.log(path);
}
