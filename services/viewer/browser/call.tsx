import type { Outcome } from "../../../events/outcome.ts";
import { here, param, taskLink } from "./address.ts";
import { Diff, Download, Folder, StoredText } from "./files.tsx";
import { callLink } from "./flow.tsx";
import { Lesson } from "./library.tsx";
import { Empty, Facts, Loaded, Notice, Status, Tabs } from "./parts.tsx";
import { useFixed } from "./query.ts";
import { LiveTrajectory, Trajectory } from "./trajectory.tsx";
import { type Call, callBadge, capital, costText, duration, figure, type Pass } from "./wording.ts";

type Attempt = Call["attempts"][number];
type Subject = { pass: Pass; call: Call; attempt?: Attempt };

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
    case "failed":
      return <Notice tone="failed">{outcome.message}</Notice>;
    default:
      return <Empty title={call.outcome ? "This attempt brought no result that counts" : "No result yet"} />;
  }
}

function Steps({ pass, call, attempt }: Subject) {
  const digest = attempt?.transcript?.trajectory;
  if (digest) return <Trajectory key={digest} digest={digest} />;
  if (!attempt) return <Empty title="No worker has taken this call" />;
  if (attempt.status === "interrupted") {
    return (
      <Empty title="The run stopped during this attempt">
        A trajectory is stored only when its call ends. <code>harness2 resume</code> makes the call again.
      </Empty>
    );
  }
  if (attempt.status !== "running") return <Empty title="This attempt left no trajectory" />;
  if (param("at") !== undefined) {
    return (
      <Empty title="At this moment the call was still running">
        <a href={here({ at: undefined })}>Go to the latest event</a>
      </Empty>
    );
  }
  const { generation, inputs } = pass;
  return <LiveTrajectory attempt={{ task: inputs.task.id, call: call.id, generation, attempt: attempt.attempt }} />;
}

function Prompt({ attempt }: Subject) {
  const digest = attempt?.transcript?.prompt;
  if (!digest) return <Empty title="No prompt is stored">A prompt is stored when its agent has ended.</Empty>;
  return (
    <>
      <p class="links">
        <span class="faint">As it was sent</span>
        <Download digest={digest} name="prompt.md" />
      </p>
      <div class="file whole">
        <StoredText digest={digest} />
      </div>
    </>
  );
}

export function CallView({ pass }: { pass: Pass }) {
  const call = pass.calls.find(({ id }) => id === param("call"));
  if (!call)
    return <Empty title="This call has not been made">At this point in the log nothing has asked for it.</Empty>;
  const attempt = call.attempts.find((one) => String(one.attempt) === param("attempt")) ?? call.attempts.at(-1);
  const outcome = attempt === call.attempts.at(-1) ? (call.outcome ?? attempt?.outcome) : attempt?.outcome;
  const show = param("show") ?? (outcome ? "result" : "trajectory");
  const View = show === "prompt" ? Prompt : show === "trajectory" ? Steps : Result;
  const siblings = pass.calls.filter(
    ({ mode, label, id }) => mode === call.mode && label === call.label && id !== call.id,
  );
  const { inputTokens, outputTokens } = call.cost;
  return (
    <section class="call">
      <h2>
        {call.id} <Status {...callBadge(call)} />
        <span class="links">
          {siblings.map(({ id }) => (
            <a key={id} href={callLink(pass, id)}>{`Its ${id.split("/").at(-1)}`}</a>
          ))}
          <a href={taskLink(pass.inputs.task.id, "machines", { of: `call ${call.id}` })}>Its machine</a>
        </span>
      </h2>
      <Facts
        facts={[
          ["Role", call.role],
          ["Worker", attempt?.worker],
          ["Took", attempt?.ended && duration(attempt.ended.time - attempt.claimed.time)],
          [call.attempts.length > 1 ? "Cost of all attempts" : "Cost", call.cost.calls > 0 && costText(call.cost)],
          ["Tokens", inputTokens + outputTokens > 0 && `${figure(inputTokens)} in, ${figure(outputTokens)} out`],
          [
            call.reusedFrom === null ? "Why it ran" : `Reused from pass ${call.reusedFrom}`,
            pass.generation > 1 && call.reason,
          ],
        ]}
      />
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
              `Attempt ${one.attempt}${one.status === "reported" ? "" : `, ${one.status}`}`,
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
