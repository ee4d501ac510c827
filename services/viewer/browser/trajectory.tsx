import { useEffect, useState } from "preact/hooks";
import type { LiveStep, LiveTools } from "../../../events/trajectory.ts";
import type { ShownStep } from "../trajectory-views.ts";
import type { Params } from "./address.ts";
import { listen } from "./connection.ts";
import { Download } from "./files.tsx";
import { Empty, Loaded, Pager, pageWanted, Status } from "./parts.tsx";
import { answerTo, apiUrl, useFixed } from "./query.ts";
import { type Badge, counted, figure } from "./wording.ts";

const MAX_LIVE_STEPS = 200;
const KINDS = { text: "Said", output: "Printed", note: "Note" };

function Step({ shown, digest, badge }: { shown: ShownStep; digest?: string; badge?: Badge }) {
  const [opened, setOpened] = useState<ShownStep | null>();
  const { number, step, cut } = opened ?? shown;
  return (
    <li class={`step ${step.type}`}>
      <span class="number faint">{figure(number)}</span>
      <div>
        <h3>
          {step.type === "tool" ? <code>{step.name}</code> : "thought" in step ? "Thought" : KINDS[step.type]}
          {"by" in step && step.by && <small>{`by ${step.by}`}</small>}
          {step.type === "tool" && step.failed && <Status tone="failed" text="failed" />}
          {badge && <Status {...badge} />}
        </h3>
        {step.type === "tool" ? (
          <div class="file">
            <pre class="input">{step.input}</pre>
            {step.output && <pre>{step.output}</pre>}
          </div>
        ) : (
          <pre class={step.type === "output" ? "file" : "prose"}>{step.text}</pre>
        )}
        {cut && opened && <p class="faint">This step goes on. The download has all of it.</p>}
        {cut && !opened && (
          <button type="button" onClick={async () => setOpened(await answerTo("step", { digest, number }))}>
            Show more
          </button>
        )}
      </div>
    </li>
  );
}

export function Trajectory({ digest }: { digest: string }) {
  return (
    <Loaded asked={useFixed("trajectory", { digest, page: pageWanted() })}>
      {(steps) => (
        <>
          <p class="links">
            <span class="faint">{counted(steps.total, "step")}</span>
            <Download digest={digest} name="trajectory.jsonl" />
          </p>
          <ol class="steps">
            {steps.items.map((shown) => (
              <Step key={shown.number} shown={shown} digest={digest} />
            ))}
          </ol>
          <Pager of={steps} />
        </>
      )}
    </Loaded>
  );
}

/** The server holds an attempt's preview for a while, so one that was cut off may still have it. */
export function LiveTrajectory({ attempt, isCutOff }: { attempt: Params; isCutOff?: boolean }) {
  const [steps, setSteps] = useState<LiveStep[]>([]);
  const [underWay, setUnderWay] = useState<LiveTools["underWay"]>([]);
  const url = apiUrl("steps", attempt);
  useEffect(() => {
    // After a reconnection the stream begins again from its first step.
    const add = (step: LiveStep) =>
      setSteps((known) => (step.index > (known.at(-1)?.index ?? -1) ? [...known, step].slice(-MAX_LIVE_STEPS) : known));
    return listen(url, (news: LiveStep | LiveTools) => ("step" in news ? add(news) : setUnderWay(news.underWay)));
  }, [url]);
  if (steps.length + underWay.length === 0) {
    return isCutOff ? (
      <Empty title="This attempt left no trajectory">A trajectory is stored only when its call ends.</Empty>
    ) : (
      <Empty title="The agent is at work">Its steps appear here as it takes them.</Empty>
    );
  }
  const next = (steps.at(-1)?.index ?? -1) + 2;
  const badge: Badge = isCutOff ? { tone: "warn", text: "cut off" } : { tone: "active", text: "running" };
  return (
    <>
      <p class="links faint">
        {isCutOff
          ? "The last steps that were seen live. They are not stored, and go within an hour."
          : "A live preview of the latest steps. The whole trajectory is stored when the call ends."}
      </p>
      <ol class="steps">
        {steps.map(({ index, step }) => (
          <Step key={index} shown={{ number: index + 1, step, cut: false }} />
        ))}
        {underWay.map((step, index) => (
          <Step key={`under way ${index}`} shown={{ number: next + index, step, cut: false }} badge={badge} />
        ))}
      </ol>
    </>
  );
}
