// All that an attempt's model was told before its first answer, as far as harness2 can know it.
import { useState } from "preact/hooks";
import type { Opening, Sent } from "../../../events/call-events.ts";
import type { Params } from "./address.ts";
import { useClock } from "./clock.ts";
import { Download, StoredText } from "./files.tsx";
import { Empty, Loaded } from "./parts.tsx";
import { useLive } from "./query.ts";
import type { Attempt } from "./wording.ts";

const ACCOUNTS = {
  agent: "As the built-in agent sent it. The trajectory has the answers and tool results that followed.",
  gateway: "harness2 gave the agent the prompt. The rest is what the agent sent to its model, as the gateway saw it.",
  nobody:
    "harness2 gave the agent this prompt. What the agent sent to its model, such as a system message and tools, is not on record.",
};

function Text(props: { title: string; name: string; digest?: string | null; isFolded?: boolean }) {
  const { title, name, digest, isFolded } = props;
  const [isOpen, setOpen] = useState(!isFolded);
  if (!digest) return null;
  return (
    <details class="file sent" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <b>{title}</b>
        <Download digest={digest} name={name} />
      </summary>
      {isOpen && <StoredText digest={digest} />}
    </details>
  );
}

function Conversation({ opening, prompt }: { opening: Opening; prompt: Sent["prompt"] }) {
  return (
    <>
      <Text title="System message" name="system.md" digest={opening.system} />
      <Text title="Tools" name="tools.yaml" digest={opening.tools} isFolded />
      <Text title="First message" name="prompt.md" digest={opening.message ?? prompt} />
    </>
  );
}

function Texts({ prompt, openings = [] }: Sent) {
  const [first] = openings;
  const isSelfEvident = first?.seenBy === "agent" && !first.message;
  return (
    <>
      <p class="links faint">{ACCOUNTS[first?.seenBy ?? "nobody"]}</p>
      {!isSelfEvident && <Text title="Prompt" name="prompt.md" digest={prompt} />}
      {openings.map((opening, index) => (
        <div key={index}>
          {(openings.length > 1 || !isSelfEvident) && (
            <h3 class="conversation">
              {opening.subagent
                ? `The subagent ${opening.subagent}`
                : openings.length > 1
                  ? `Conversation ${index + 1} of ${openings.length}`
                  : "Sent to the model"}
            </h3>
          )}
          <Conversation opening={opening} prompt={prompt} />
        </div>
      ))}
    </>
  );
}

function Unlogged({ attempt, of }: { attempt: Attempt; of: Params }) {
  const isRunning = attempt.status === "running";
  // A heartbeat is no event, so nothing else would make the page ask again.
  const second = Math.floor(useClock(isRunning) / 1000);
  return (
    <Loaded asked={useLive("sent", { ...of, second })}>
      {({ sent }) => {
        if (sent) return <Texts {...sent} />;
        if (isRunning) return <Empty title="Nothing is sent yet">The worker is preparing the workspace.</Empty>;
        return (
          <Empty title="No prompt is on record">
            {attempt.outcome ? "No agent was started." : "The attempt was lost with no word of it."}
          </Empty>
        );
      }}
    </Loaded>
  );
}

export function Prompt({ attempt, of }: { attempt: Attempt; of: Params }) {
  return attempt.sent ? <Texts {...attempt.sent} /> : <Unlogged attempt={attempt} of={of} />;
}
