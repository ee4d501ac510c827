// A worker in miniature, for a test to kill. It runs the script in its first argument, in the folder in its second.
import { prepareScript } from "./calls.ts";

const [script, folder, sandbox = "none"] = process.argv.slice(2);
const { call, run } = prepareScript(script, { settings: { sandbox } });
call.folders.workspace = folder;
await run();
