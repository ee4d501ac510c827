// How each provider's API spells a conversation and an answer.

/** Every answer reports this, unless its step says otherwise. `input` includes the cached tokens. */
export const USAGE = { input: 1000, cacheRead: 400, output: 50 };

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
const partsOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const roleOf = (role) => ({ developer: "system", model: "assistant" })[role] ?? role;

const chat = {
  path: /\/chat\/completions$/,
  messages: (body) => body.messages.map(({ role, content }) => ({ role: roleOf(role), text: textOf(content) })),
  tools: (body) => (body.tools ?? []).map((tool) => tool.function?.name),
  answer({ id, model, text, calls, usage, truncated, finish }) {
    const toolCalls = calls.map((call, index) => ({
      index,
      id: call.id,
      type: "function",
      function: { name: call.tool, arguments: call.json },
    }));
    const message = { role: "assistant", content: text || null, tool_calls: calls.length ? toolCalls : undefined };
    const finish_reason = finish ?? (truncated ? "length" : calls.length ? "tool_calls" : "stop");
    const counts = usage && {
      prompt_tokens: usage.input,
      prompt_tokens_details: { cached_tokens: usage.cacheRead ?? 0 },
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    const envelope = (object, choice) => ({ id, model, object, created: 0, choices: [{ index: 0, ...choice }] });
    return {
      whole: { ...envelope("chat.completion", { message, finish_reason }), usage: counts },
      events: [
        envelope("chat.completion.chunk", { delta: message }),
        { ...envelope("chat.completion.chunk", { delta: {}, finish_reason }), usage: counts },
        "[DONE]",
      ],
    };
  },
};

const responses = {
  path: /\/responses$/,
  messages: (body) => [
    { role: "system", text: body.instructions ?? "" },
    ...body.input.flatMap((item) => {
      if (item.type?.endsWith("call_output")) return [{ role: "tool", text: textOf(item.output) }];
      return item.role ? [{ role: roleOf(item.role), text: textOf(item.content) }] : [];
    }),
  ],
  tools: (body) => (body.tools ?? []).map((tool) => tool.name ?? tool.type),
  answer({ id, model, text, calls, usage, truncated }) {
    const content = [{ type: "output_text", text, annotations: [] }];
    const output = [
      ...(text ? [{ type: "message", id: `${id}-text`, role: "assistant", content }] : []),
      ...calls.map(({ id, tool, namespace, json }) => ({
        type: "function_call",
        id,
        namespace,
        call_id: id,
        name: tool,
        arguments: json,
      })),
    ].map((item) => ({ ...item, status: "completed" }));
    const opening = { id, model, object: "response", created_at: 0 };
    const whole = {
      ...opening,
      output,
      status: truncated ? "incomplete" : "completed",
      incomplete_details: truncated ? { reason: "max_output_tokens" } : null,
      usage: usage && {
        input_tokens: usage.input,
        input_tokens_details: { cached_tokens: usage.cacheRead ?? 0 },
        output_tokens: usage.output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: usage.input + usage.output,
      },
    };
    const itemEvents = output.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item: item.content ? { ...item, content: [] } : item },
      ...(item.content ? [{ type: "response.output_text.delta", output_index, item_id: item.id, delta: text }] : []),
      { type: "response.output_item.done", output_index, item },
    ]);
    const closing = { type: `response.${whole.status}`, response: whole };
    return { whole, events: [{ type: "response.created", response: opening }, ...itemEvents, closing] };
  },
};

const anthropic = {
  path: /\/messages$/,
  messages: (body) => [
    { role: "system", text: textOf(body.system) },
    ...body.messages.flatMap(({ role, content }) =>
      partsOf(content).flatMap((part) => {
        if (part.type === "tool_result") return [{ role: "tool", text: textOf(part.content) }];
        return part.type === "text" ? [{ role, text: part.text }] : [];
      }),
    ),
  ],
  tools: (body) => (body.tools ?? []).map((tool) => tool.name),
  answer({ id, model, text, calls, usage = { input: 0, output: 0 }, truncated, finish }) {
    const { input, output, cacheRead = 0, cacheWrite = 0 } = usage;
    const content = [
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map((call) => ({ type: "tool_use", id: call.id, name: call.tool, input: call.args })),
    ];
    const stop_reason = finish ?? (truncated ? "max_tokens" : calls.length ? "tool_use" : "end_turn");
    const counts = {
      input_tokens: input - cacheRead - cacheWrite,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
      output_tokens: output,
    };
    const whole = { id, model, type: "message", role: "assistant", content, stop_reason, usage: counts };
    const blockEvents = content.flatMap((block, index) => {
      const [empty, delta] =
        block.type === "text"
          ? [{ text: "" }, { type: "text_delta", text }]
          : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ];
    });
    const opening = { ...whole, content: [], stop_reason: null, usage: { ...counts, output_tokens: 0 } };
    return {
      whole,
      events: [
        { type: "message_start", message: opening },
        ...blockEvents,
        { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: output } },
        { type: "message_stop" },
      ],
    };
  },
};

const gemini = {
  path: /:(generateContent|streamGenerateContent)$/,
  messages: (body) => [
    { role: "system", text: textOf(body.systemInstruction?.parts) },
    ...body.contents.flatMap(({ role, parts }) =>
      parts.flatMap(({ text, functionResponse }) => {
        if (!functionResponse) return text ? [{ role: roleOf(role), text }] : [];
        return [{ role: "tool", text: functionResponse.response.content ?? JSON.stringify(functionResponse.response) }];
      }),
    ),
  ],
  tools: (body) => (body.tools ?? []).flatMap((group) => group.functionDeclarations ?? []).map((tool) => tool.name),
  answer({ text, calls, usage, truncated, finish }) {
    const parts = [
      ...(text ? [{ text }] : []),
      ...calls.map(({ tool, args }) => ({ functionCall: { name: tool, args } })),
    ];
    const whole = {
      candidates: [{ content: { role: "model", parts }, finishReason: finish ?? (truncated ? "MAX_TOKENS" : "STOP") }],
      usageMetadata: usage && {
        promptTokenCount: usage.input,
        cachedContentTokenCount: usage.cacheRead ?? 0,
        candidatesTokenCount: usage.output,
        totalTokenCount: usage.input + usage.output,
      },
    };
    return { whole, events: [whole] };
  },
};

export const FORMATS = { chat, responses, anthropic, gemini };
