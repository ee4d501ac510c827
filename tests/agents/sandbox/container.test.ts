import * as assert from "uvu/assert";
import { BASE_IMAGE, podman } from "../../support/containers.ts";
import { findProgram, needs } from "../../support/programs.ts";
import { testCaps } from "./caps.ts";
import { testEndings } from "./endings.ts";
import { testFiles } from "./files.ts";
import { testNetwork } from "./network.ts";

const test = needs("podman", "curl", "git", "pgrep");
const { environment, leftovers } = findProgram("podman") ? podman() : {};
const place = { settings: { sandbox: "auto", image: { name: BASE_IMAGE } }, environment, leftovers };

for (const part of [testEndings, testFiles, testNetwork, testCaps]) part(test, place);

test("all that left no container, volume or image", () => assert.equal(leftovers(), []));

test.run();
