import { resolve } from "node:path";
import { refusal } from "../../base/refusal.ts";
import { closing, OPENING } from "../../launch/demo/narration.ts";
import { openDemo } from "../../launch/demo/open-demo.ts";
import { episodesOf, storyEventsIn } from "../../launch/demo/story.ts";
import { EXIT, exitCodeOf } from "../exit-codes.ts";
import type { Invocation } from "../invocation.ts";
import { note, print, show } from "../terminal.ts";
import { summaryLines } from "../views/summary.ts";
import { watchLaunch } from "../watch-launch.ts";
import { withClient } from "../with-client.ts";

export async function main({ global, operands: [directory = "harness2-demo"] }: Invocation) {
  if (global.config)
    throw refusal("--config", 'the demo has its own settings; name a folder, as in "harness2 demo DIR"');
  const { configFile, environment, close } = await openDemo(resolve(directory), process.env);
  OPENING.split("\n").forEach(note);
  return withClient(
    { ...global, config: configFile },
    async (client) => {
      const summary = await watchLaunch((hooks) => client.run({}, hooks));
      const results = client.resultsOf(summary.run);
      const code = exitCodeOf(summary);
      show(global, { ...summary, results, standIn: true }, summaryLines(summary, results));
      if (code === EXIT.ok && !global.json) {
        const episodes = await episodesOf(await storyEventsIn(client.events({})), await client.blobs());
        print(closing(episodes, { configFile, results }).trimEnd().split("\n"));
      }
      return code;
    },
    environment,
  ).finally(close);
}
