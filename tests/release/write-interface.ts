// `npm run interface`: accepts the present interface as the promised one. Read the diff before committing it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { currentInterface, SNAPSHOTS } from "./interface.ts";

for (const [name, text] of Object.entries(currentInterface())) writeFileSync(join(SNAPSHOTS, name), text);
