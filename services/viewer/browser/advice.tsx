// What went wrong, and what to do about it. The sentences come from the server, and are the command line's.
import { assumptionText } from "../../base/money.ts";
import { here } from "./address.ts";
import { callLink } from "./flow.tsx";
import type { WithChildren } from "./parts.tsx";
import type { Answers } from "./query.ts";
import { capital, counted, type Pass, statusBadge } from "./wording.ts";

/** The command line quotes what is to be typed. */
export function WithCommands({ text }: { text: string }) {
  return (
    <>{text.split(/"(harness2 [^"]+)"/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
  );
}

export function Advice(props: WithChildren & { tone?: "warn" | "failed"; title: string; next?: (string | null)[] }) {
  const { tone = "warn", title, next = [], children } = props;
  return (
    <div class={`notice advice ${tone}`}>
      <b>
        <WithCommands text={title} />
      </b>
      {children}
      {next.map(
        (step) =>
          step && (
            <p key={step} class="next">
              <b>Next</b>
              <span>
                <WithCommands text={capital(step.replace(/\.?$/, "."))} />
              </span>
            </p>
          ),
      )}
    </div>
  );
}

function Unserved({ lines }: { lines: string[] }) {
  return (
    <>
      {lines.map((line) => (
        <Advice key={line} title={`Waiting: ${line}`} />
      ))}
    </>
  );
}

export function RunAdvice({ status, reason, counts, unserved, next, spend }: Answers["overview"]) {
  const assumption = assumptionText(spend);
  return (
    <>
      {reason ? (
        <Advice title={`${capital(status)}: ${reason}`} next={[next]} />
      ) : (
        next && <Advice tone="failed" title={`${counted(counts.failed, "task")} ended with failures`} next={[next]} />
      )}
      <Unserved lines={unserved} />
      {assumption && <p class="faint assumption">{assumption}</p>}
    </>
  );
}

function Failure({ pass, isReplaced }: { pass: Pass; isReplaced: boolean }) {
  const { status, errors, meaning, nextSteps, calls } = pass;
  const word = capital(statusBadge(status ?? "").text);
  const causes = calls.filter(({ nextStep }) => nextStep);
  return (
    <Advice
      tone={status === "partial" ? "warn" : "failed"}
      title={meaning ? `${word}: ${meaning}` : word}
      next={isReplaced ? [] : nextSteps}
    >
      <ul class="causes">
        {errors.map((error) => (
          <li key={error}>{error}</li>
        ))}
      </ul>
      {causes.length > 0 && (
        <p class="links">
          {causes.map(({ id }) => (
            <a key={id} href={callLink(pass, id)}>{`Open ${id}`}</a>
          ))}
        </p>
      )}
    </Advice>
  );
}

export function TaskAdvice({ pass, replacedBy, unserved, next }: Answers["task"]) {
  if (!pass) return null;
  const isReplaced = replacedBy !== null;
  return (
    <>
      {isReplaced && (
        <Advice title={`Pass ${replacedBy} has replaced this one`}>
          <a href={here({ pass: undefined })}>Go to the latest pass</a>
        </Advice>
      )}
      {!isReplaced && pass.stale.length > 0 && (
        <Advice
          title={`Stale: kept, though ${pass.stale.join("; ")}`}
          next={["launch without --keep-stale to redo what is affected"]}
        />
      )}
      {pass.errors.length > 0 && <Failure pass={pass} isReplaced={isReplaced} />}
      {next && <Advice title="The run stopped before this task ended" next={[next]} />}
      <Unserved lines={unserved} />
    </>
  );
}
