import { test } from "uvu";
import * as assert from "uvu/assert";
import { openingIn } from "../../../services/agents/gateway/opening.ts";

const tools = [{ name: "shell" }];
const text = (text) => [{ type: "text", text }];
const user = { role: "user", content: text("Add up.") };
/** A first request in each format, the field that holds its messages, and an answer in it. */
const FORMATS = {
  anthropic: [{ system: text("Be careful."), messages: [user] }, "messages", { role: "assistant", content: "3" }],
  chat: [
    { messages: [{ role: "system", content: "Be careful." }, user] },
    "messages",
    { role: "assistant", content: null },
  ],
  responses: [{ instructions: "Be careful.", input: [user] }, "input", { type: "function_call", name: "shell" }],
  gemini: [
    {
      systemInstruction: { parts: [{ text: "Be careful." }] },
      contents: [{ role: "user", parts: [{ text: "Add up." }] }],
    },
    "contents",
    { role: "model", parts: [{ functionCall: {} }] },
  ],
} as const;

for (const [format, [body, field, answer]] of Object.entries(FORMATS)) {
  test(`${format}: a conversation's first request is read, and no later one`, () => {
    assert.equal(openingIn({ ...body, tools }), {
      seenBy: "gateway",
      system: "Be careful.",
      tools,
      message: "Add up.",
    });
    assert.is(openingIn({ ...body, [field]: [...body[field], answer] }), undefined);
  });
}

test.run();
