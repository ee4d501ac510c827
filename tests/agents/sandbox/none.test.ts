import { needs } from "../../support/programs.ts";
import { testEndings } from "./endings.ts";

const test = needs("pgrep");
testEndings(test, { settings: { sandbox: "none" } });
test.run();
