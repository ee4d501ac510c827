// A learning's steps as they happen: each round's practice, distillers and race, and then the test.
import { points } from "../../outputs/report/shares.ts";
import { Verdict } from "./account.tsx";
import { runLink, runPath, taskLink } from "./address.ts";
import { Loaded, type WithChildren } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { toneOfGap } from "./task-plot.tsx";
import { counted, figure, type Tone } from "./wording.ts";

type Learning = Answers["learning"];
type Round = Learning["rounds"][number];
type Progress = NonNullable<Learning["test"]>;
type Race = NonNullable<Round["heat"]>;

function Step({ title, about, tone, children }: WithChildren & { title: string; about: string; tone: Tone }) {
  return (
    <li class={`learn-step ${tone}`} aria-current={tone === "active" || tone === "warn" ? "step" : undefined}>
      <h2>
        {title} <small>{about}</small>
      </h2>
      {children}
    </li>
  );
}

function Line({ href, name, text, children }: WithChildren & { href?: string; name: string; text: string }) {
  return (
    <a class="row step-row" href={href}>
      <b>{name}</b>
      <span class="faint">{text}</span>
      <span>{children}</span>
    </a>
  );
}

function ProgressLine({
  name,
  href,
  progress: { launch, ended, total },
}: {
  name: string;
  href?: string;
  progress: Progress;
}) {
  return (
    <Line
      name={name}
      href={href ?? runLink("tasks", { launch })}
      text={`${figure(ended)} of ${counted(total, "task")} ended`}
    >
      <span class="meter" aria-hidden="true">
        <i class={ended < total ? "active" : "ok"} style={{ width: `${(100 * ended) / total}%` }} />
      </span>
    </Line>
  );
}

function Runner(runner: Race["runners"][number] & { prize: string }) {
  const { label, won, progress, difference, rolledOutWith, prize } = runner;
  if (!progress)
    return <Line name={label} text={rolledOutWith ? `is rolled out with ${rolledOutWith}` : "waits for its turn"} />;
  if (!difference) return <ProgressLine name={label} progress={progress} />;
  const { mean, wins, ties, losses } = difference;
  const reach = 50 * Math.abs(mean ?? 0);
  const text = `${points(mean)} points: ${figure(wins)} won, ${figure(ties)} tied, ${figure(losses)} lost${won ? `. It ${prize}.` : ""}`;
  return (
    <Line name={label} href={runLink("race", { launch: progress.launch })} text={text}>
      <span class="lead" aria-hidden="true">
        <i class={toneOfGap(mean)} style={{ left: `${(mean ?? 0) < 0 ? 50 - reach : 50}%`, width: `${reach}%` }} />
      </span>
    </Line>
  );
}

const RACES = [
  {
    name: "heat",
    title: "Heat",
    about: "Each candidate meets the current harness on half of the training tasks",
    prize: "goes on",
  },
  {
    name: "final",
    title: "Final",
    about: "The best meets it again on the other half, which alone decides",
    prize: "became current",
  },
] as const;

function RoundSteps({ round, learning }: { round: Round; learning: Learning }) {
  const { practice, distillers } = round;
  const step = round === learning.rounds.at(-1) ? learning.step : null;
  const isOver = step === null || step === "test";
  const toneOf = (name: string, hasBegun: unknown): Tone =>
    name === step ? (learning.isUnderWay ? "active" : "warn") : hasBegun ? "ok" : "pending";
  return (
    <ol class="learn-steps">
      <Step
        title="Practise"
        about={`Harness² on ${counted(learning.split.train, "training task")}`}
        tone={toneOf("practise", true)}
      >
        {practice.progress && <ProgressLine name="Tasks" progress={practice.progress} />}
        {!practice.progress && practice.from && (
          <Line name={practice.from} href={runPath(practice.from)} text="That run is the practice" />
        )}
      </Step>
      <Step
        title="Distil"
        about="Each distiller reads the practice, and edits the harness"
        tone={toneOf("distil", distillers.length)}
      >
        {distillers.map(({ label, task, call, pass, text }) => (
          <Line key={label} name={label} href={taskLink(task, "call", { call, pass })} text={text} />
        ))}
        {isOver && distillers.length === 0 && <p class="faint">The practice found nothing to learn.</p>}
      </Step>
      {RACES.map(({ name, title, about, prize }) => (
        <Step key={name} title={title} about={about} tone={toneOf(name, round[name])}>
          {round[name]?.runners.map((runner) => (
            <Runner key={runner.label} {...runner} prize={prize} />
          ))}
          {!round[name] && (isOver || round.final) && (
            <p class="faint">{round.final ? "One candidate needs no heat." : "No candidate raced."}</p>
          )}
        </Step>
      ))}
    </ol>
  );
}

function Course(learning: Learning) {
  const { rounds, plannedRounds, split, step, test, isUnderWay } = learning;
  const tone = step === "test" ? (isUnderWay ? "active" : "warn") : test ? "ok" : "pending";
  return (
    <>
      <Verdict {...learning} />
      {rounds.map((round) => (
        <section key={round.round}>
          {plannedRounds > 1 && <h3 class="round">{`Round ${round.round} of at most ${plannedRounds}`}</h3>}
          <RoundSteps round={round} learning={learning} />
        </section>
      ))}
      <ol class="learn-steps">
        <Step
          title="Test"
          about={`The learned harness against yours, on ${counted(split.test, "unseen task")}`}
          tone={tone}
        >
          {test && <ProgressLine name="Tasks" href={step === null ? runLink("test") : undefined} progress={test} />}
          {!test && step === null && <p class="faint">No new harness came to be tested.</p>}
        </Step>
      </ol>
    </>
  );
}

export function LearnSteps() {
  return <Loaded asked={useLive("learning")}>{(learning) => <Course {...learning} />}</Loaded>;
}
