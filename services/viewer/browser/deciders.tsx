// What decided one repeat of a comparison: the verdict on each criterion, or the selector in both orders.
import { percent } from "../../outputs/report/shares.ts";
import { callLink } from "./flow.tsx";
import { Loaded, Notice, Pager, pageWanted, Status } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { type Badge, callBadge, capital, type Pass } from "./wording.ts";

type Verdicts = NonNullable<Answers["verdicts"]>;
type Showing = Answers["sides"]["repeats"][number]["showings"][number];

function badgeOf(score: number | null): Badge {
  if (score === null) return { tone: "pending", text: "ungraded" };
  if (score === 1) return { tone: "ok", text: "pass" };
  return score === 0 ? { tone: "failed", text: "fail" } : { tone: "warn", text: percent(score) };
}

function Criterion({
  number,
  text,
  weight,
  verdicts,
  gradedBy,
}: Verdicts["items"][number] & Pick<Verdicts, "gradedBy">) {
  const title = text ?? (gradedBy === null || gradedBy === "rubric" ? `Criterion ${number}` : `Its ${gradedBy}`);
  return (
    <div class="criterion">
      <p class="prose">
        <b>{title}</b> {weight !== 1 && <small>{`weight ${weight}`}</small>}
      </p>
      <div class="candidates">
        {verdicts.map(({ arm, score, reason, ungraded }) => (
          <div key={arm}>
            <h3>
              {capital(arm)} <Status {...badgeOf(score)} />
            </h3>
            <p class="prose faint">{ungraded ?? reason}</p>
          </div>
        ))}
      </div>
    </div>
  );
}

export function Criteria({ pass, repeat }: { pass: Pass; repeat: number }) {
  const asked = useLive("verdicts", { task: pass.inputs.task.id, pass: pass.generation, repeat, page: pageWanted() });
  return (
    <Loaded asked={asked}>
      {(verdicts) =>
        !verdicts?.total ? (
          <p class="faint">Nothing of this task is graded. Grading follows once every task has been rolled out.</p>
        ) : (
          <>
            {verdicts.unread && <Notice>{`Criteria and reasons are left out: ${verdicts.unread}.`}</Notice>}
            {verdicts.items.map((criterion) => (
              <Criterion key={criterion.number} {...criterion} gradedBy={verdicts.gradedBy} />
            ))}
            <Pager of={verdicts} />
          </>
        )
      }
    </Loaded>
  );
}

function Choice({ pass, call: id, sides }: Showing & { pass: Pass }) {
  const call = pass.calls.find((one) => one.id === id);
  const { outcome } = call ?? {};
  const chosen = outcome?.kind === "choice" && sides[outcome.id];
  return (
    <div>
      <h2>
        {outcome?.kind === "choice" ? (chosen ? `It chose the ${chosen}` : "It saw a tie") : "No choice"}
        {call && outcome?.kind !== "choice" && <Status {...callBadge(call)} />}
        <span class="links">{call && <a href={callLink(pass, id, "prompt")}>Its call</a>}</span>
      </h2>
      <h3>
        {Object.entries(sides)
          .map(([shownAs, side]) => `${shownAs} is the ${side}.`)
          .join(" ")}
      </h3>
      {outcome?.kind === "choice" && <blockquote>{outcome.why}</blockquote>}
      {outcome?.kind === "invalid-choice" && <Notice>{outcome.problem}</Notice>}
      {outcome?.kind === "failed" && <Notice tone="failed">{outcome.message}</Notice>}
    </div>
  );
}

export function Choices({ pass, showings, sign }: { pass: Pass; showings: Showing[]; sign?: number }) {
  if (showings.length === 0) {
    const why = sign === 0 ? "Both sides delivered the same, which is a tie." : "A side that delivers nothing loses.";
    return (
      <p class="faint">{sign === undefined ? "The selector has not been asked." : `No selector was needed. ${why}`}</p>
    );
  }
  return (
    <>
      <p class="faint">
        The selector sees the pair blind, once in each order. A side wins only if both orders choose it.
      </p>
      <div class="candidates orders">
        {showings.map((showing) => (
          <Choice key={showing.call} pass={pass} {...showing} />
        ))}
      </div>
    </>
  );
}
