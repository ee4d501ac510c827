import { copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as assert from "uvu/assert";
import { findEngine } from "../../../services/agents/container/engine.ts";
import { nodeOfImage } from "../../../services/agents/container/worker-node.ts";
import { openSandbox } from "../../../services/agents/sandbox/open.ts";
import { BASE_IMAGE, podman } from "../../support/containers.ts";
import { findProgram, needs } from "../../support/programs.ts";
import { testCaps } from "./caps.ts";
import { testEndings } from "./endings.ts";
import { testFiles } from "./files.ts";
import { testNetwork } from "./network.ts";
import { plant, scriptIn } from "./planted.ts";

const test = needs("podman", "curl", "git", "pgrep");
const { environment, leftovers } = findProgram("podman") ? podman() : {};
const place = { settings: { sandbox: "auto", image: { name: BASE_IMAGE } }, environment, leftovers };

for (const part of [testEndings, testFiles, testNetwork, testCaps]) part(test, place);

test("the worker's Node runs a command agent and read-doc, and can start itself again", async () => {
  const script = `console.log(require("node:child_process").execFileSync(process.execPath, ["-p", "6 * 7"]).toString().trim());
    require("node:child_process").execSync("read-doc input/a.html", { stdio: "inherit" })`;
  const options = { settings: { command: ["node", "-e", script] }, files: { "input/a.html": "<p>Read <b>me</b></p>" } };
  const { call, run } = scriptIn(place)("", options);
  call.sandbox = await openSandbox(call, ["node"]);
  const { reply, ending } = await run().finally(call.sandbox.close);
  assert.match(reply, /^42\n.*Read .*me/s, ending.message);
});

test("a worker that is no Linux takes Node from an image", async () => {
  // Some builds of Node find their libraries by their own place.
  const folder = dirname(process.execPath);
  const context = plant({ Dockerfile: `FROM ${BASE_IMAGE}\nCOPY node ldd ${folder}/\nENV PATH=${folder}:/bin\n` });
  for (const name of ["node", "ldd"])
    copyFileSync(name === "node" ? process.execPath : findProgram(name), join(context, name));
  podman().ask("build", "--layers=false", "--tag", "localhost/with-node", context);
  const engine = await findEngine({ PATH: process.env.PATH, ...environment });
  const { mounts, command } = await nodeOfImage(engine, { name: "localhost/with-node" }, plant({}));
  const volumes = mounts.flatMap(({ source, target }) => ["--volume", `${source}:${target}:ro`]);
  assert.is(podman().ask("run", "--rm", ...volumes, BASE_IMAGE, ...command, "-p", "6 * 7"), "42");
});

test("all that left no container, volume or image", () => assert.equal(leftovers(), []));

test.run();
