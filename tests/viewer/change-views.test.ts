import { test } from "uvu";
import * as assert from "uvu/assert";
import { changesIn } from "../../services/viewer/change-views.ts";

test("a hunk with a broken header is no patch, so the file is shown as text", () => {
  assert.throws(() => changesIn("--- a/x\n+++ b/x\n@@ ,9 +1,8 @@\n-a\n", 1), /no line numbers/);
});

test.run();
