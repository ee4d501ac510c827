import { test } from "uvu";
import * as assert from "uvu/assert";
import { Secrets } from "../../services/base/secrets/secrets.ts";

// No clock is read. A pattern that tries the run anew from each of its blanks would take hours.
test("each long line of a secret is masked without its blanks, however many the secret holds", () => {
  const line = "k".repeat(40);
  const secrets = new Secrets({ API_KEY: `a${" ".repeat(3_000_000)}b \r\n\n\t${line} \nshort line` }, []);
  assert.is(secrets.maskText(`<${line}> short line`), `<${"[secret]".padEnd(line.length, "*")}> short line`);
});

test.run();
