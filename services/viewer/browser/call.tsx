import { useState } from "preact/hooks";
import type { Outcome } from "../../../events/outcome.ts";
import { here, param, taskLink } from "./address.ts";
import { Advice } from "./advice.tsx";
import { useClock } from "./clock.ts";
import { Diff, Folder, StoredText } from "./files.tsx";
import { callLink } from "./flow.tsx";
import { Lesson } from "./library.tsx";
import { Empty, Facts, Loaded, Notice, Status, Tabs } from "./parts.tsx";
import { Prompt } from "./prompt.tsx";
import { useFixed } from "./query.ts";
import { LiveTrajectory, Trajectory } from "./trajectory.tsx";
import {
  type Attempt,
  attemptBadge,
  type Call,
  callBadge,
  capital,
  costText,
  duration,
  figure,
  mishapOf,
  type Pass,
} from "./wording.ts";

type Subject = { pass: Pass; call: Call; attempt?: Attempt };

function refOf({ pass, call }: Subject, { attempt }: Attempt) {
  return { task: pass.inputs.task.id, call: call.id, generation: call.reusedFrom ?? pass.generation, attempt };
}

function StoredLesson({ digest }: { digest: string }) {
  return <Loaded asked={useFixed("lesson", { digest })}>{(lesson) => <Lesson {...lesson} />}</Loaded>;
}

function Result({ pass, call, outcome }: Subject & { outcome?: Outcome }) {
  const stage = pass.stages.find(({ started }) => started.mode === call.mode && started.label === call.label);
  switch (outcome?.kind) {
    case "rollout":
      return <Folder digest={outcome.output} none="The agent delivered nothing." />;
    case "edit":
      return (
        <>
          {outcome.problems.length > 0 && <Notice>{`Rejected: ${outcome.problems.join("\n")}`}</Notice>}
          <h3>Notes</h3>
          <StoredText digest={outcome.notes} prose />
          <h3>Changes to the harness</h3>
          <Diff
            before={stage?.started.start ?? pass.inputs.harness}
            after={outcome.harness}
            problems={outcome.problems}
          />
        </>
      );
    case "choice":
      return (
        <>
          <blockquote>{outcome.why}</blockquote>
          {call.mode === "base" ? (
            <p class="faint">
              {Object.entries(pass.triage?.ids ?? {})
                .map(([id, label]) => `${id} is ${label}.`)
                .join(" ")}
            </p>
          ) : (
            pass.method === "refine" && (
              <a href={taskLink(pass.inputs.task.id, "candidates", { arm: call.mode })}>See the candidates</a>
            )
          )}
        </>
      );
    case "lesson":
      return <StoredLesson digest={outcome.entry} />;
    case "no-lesson":
    case "invalid-choice":
      return <Notice>{outcome.problem ?? "The reflector found nothing worth keeping."}</Notice>;
    default:
      return <Empty title={call.outcome || outcome ? "This attempt brought no result that counts" : "No result yet"} />;
  }
}

export function Steps({ pass, call, attempt }: Subject) {
  const digest = attempt?.transcript?.trajectory;
  if (digest) return <Trajectory key={digest} digest={digest} />;
  if (!attempt) return <Empty title="No worker has taken this call" />;
  if (attempt.transcript !== undefined) return <Empty title="This attempt left no trajectory" />;
  const isRunning = attempt.status === "running";
  if (isRunning && param("at") !== undefined) {
    return (
      <Empty title="At this moment the call was still running">
        <a href={here({ at: undefined })}>Go to the latest event</a>
      </Empty>
    );
  }
  return <LiveTrajectory attempt={refOf({ pass, call }, attempt)} isCutOff={!isRunning} />;
}

function Prompted(subject: Subject) {
  const { attempt } = subject;
  return attempt ? (
    <Prompt attempt={attempt} of={refOf(subject, attempt)} />
  ) : (
    <Empty title="No worker has taken this call" />
  );
}

/** What went wrong in the attempt that is shown, or else in those before it. */
function Trouble({ call, attempt }: Subject) {
  const isLast = attempt === call.attempts.at(-1);
  const mishap = attempt && mishapOf(attempt);
  const earlier = isLast ? call.attempts.slice(0, -1) : [];
  const problem = isLast && call.outcome && (call.problem ?? (call.nextStep && capital(callBadge(call).text)));
  return (
    <>
      {problem ? (
        <Advice tone="failed" title={capital(problem)} next={[call.nextStep]} />
      ) : (
        mishap && (
          <Advice tone={attempt.status === "interrupted" ? "warn" : "failed"} title={`${endOf(attempt)}: ${mishap}`} />
        )
      )}
      {earlier.length > 0 && (
        <ul class="causes faint">
          {earlier.map((one) => (
            <li key={one.attempt}>{`${endOf(one)}: ${mishapOf(one)}`}</li>
          ))}
        </ul>
      )}
    </>
  );
}

function endOf(attempt: Attempt): string {
  return `Attempt ${attempt.attempt} ${attempt.outcome ? "" : "was "}${attemptBadge(attempt).text}`;
}

function CallFacts({ pass, call, attempt, time }: Subject & { time: number }) {
  const isRunning = attempt?.status === "running";
  const now = Math.max(useClock(isRunning), time);
  const { inputTokens, outputTokens, calls } = call.cost;
  const took =
    attempt?.outcome && attempt.ended ? duration(attempt.ended.time - attempt.claimed.time) : attempt && "unknown";
  return (
    <Facts
      facts={[
        ["Role", call.role],
        ["Worker", attempt?.worker],
        isRunning ? ["Running for", duration(now - attempt.claimed.time)] : ["Took", took],
        [
          call.attempts.length > 1 ? "Spend of all attempts" : "Spend",
          calls > 0 ? costText(call.cost) : isRunning && "known when it ends",
        ],
        ["Tokens", inputTokens + outputTokens > 0 && `${figure(inputTokens)} in, ${figure(outputTokens)} out`],
        [
          call.reusedFrom === null ? "Reason logged at its start" : `Reused from pass ${call.reusedFrom}`,
          pass.generation > 1 && call.reason,
        ],
      ]}
    />
  );
}

function OneCall({ pass, call, time }: Subject & { time: number }) {
  const attempt = call.attempts.find((one) => String(one.attempt) === param("attempt")) ?? call.attempts.at(-1);
  const outcome = attempt === call.attempts.at(-1) ? (call.outcome ?? attempt?.outcome) : attempt?.outcome;
  // Chosen once, so that the view stays where it is when the call ends.
  const [opensOn] = useState(outcome && outcome.kind !== "failed" ? "result" : "trajectory");
  const show = param("show") ?? opensOn;
  const View = show === "prompt" ? Prompted : show === "trajectory" ? Steps : Result;
  const siblings = pass.calls.filter(
    ({ mode, label, id }) => mode === call.mode && label === call.label && id !== call.id,
  );
  return (
    <section class="call">
      <h2>
        {call.id} <Status {...callBadge(call)} />
        <span class="links">
          {siblings.map(({ id }) => (
            <a key={id} href={callLink(pass, id)}>
              {id.endsWith(`/${call.label}`) ? id : `Its ${id.split("/").at(-1)}`}
            </a>
          ))}
          <a href={taskLink(pass.inputs.task.id, "machines", { of: `call ${call.id}` })}>Its machine</a>
        </span>
      </h2>
      <CallFacts pass={pass} call={call} attempt={attempt} time={time} />
      <Trouble pass={pass} call={call} attempt={attempt} />
      <div class="tools">
        <Tabs
          quiet
          label="Parts of the call"
          tabs={["result", "trajectory", "prompt"].map((name) => [
            capital(name),
            here({ show: name, page: undefined }),
            name === show,
          ])}
        />
        {call.attempts.length > 1 && (
          <Tabs
            quiet
            label="Attempts"
            tabs={call.attempts.map((one) => [
              `Attempt ${one.attempt}, ${attemptBadge(one).text}`,
              here({ attempt: one.attempt, page: undefined }),
              one === attempt,
            ])}
          />
        )}
      </div>
      <View
        key={`${pass.generation} ${call.id} ${attempt?.attempt}`}
        pass={pass}
        call={call}
        attempt={attempt}
        outcome={outcome}
      />
    </section>
  );
}

export function CallView({ pass, time }: { pass: Pass; time: number }) {
  const call = pass.calls.find(({ id }) => id === param("call"));
  if (call) return <OneCall key={`${pass.generation} ${call.id}`} pass={pass} call={call} time={time} />;
  return <Empty title="This call has not been made">At this point in the log nothing has asked for it.</Empty>;
}
