// A worker in miniature, for a test to kill. It runs the script in its first argument, in the folder in its second.
// A third has the settings and variables of a sandbox.
import { prepareScript } from "./calls.ts";

const [script, folder, place = "{}"] = process.argv.slice(2);
const { call, run } = prepareScript(script, JSON.parse(place));
call.folders.workspace = folder;
await run();
