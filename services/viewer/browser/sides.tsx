// One task of a comparison: both sides of a repeat, next to each other.
import { percent } from "../../outputs/report/shares.ts";
import { here, param } from "./address.ts";
import { Steps } from "./call.tsx";
import { Diff } from "./changes.tsx";
import { Choices, Criteria } from "./deciders.tsx";
import { Folder } from "./files.tsx";
import { callLink } from "./flow.tsx";
import { Facts, Loaded, Notice, Status, Tabs } from "./parts.tsx";
import { type Answers, useLive } from "./query.ts";
import { SideBySide } from "./side-by-side.tsx";
import { type Call, callBadge, capital, costText, duration, type Pass } from "./wording.ts";

type Repeat = Answers["sides"]["repeats"][number];
type Rollout = Answers["sides"]["entrants"][number] & { grade?: Repeat["rollouts"][number]["grade"]; call?: Call };

const ENDINGS = new Map([
  [1, "won"],
  [0, "tied"],
  [-1, "lost"],
]);

function Card({ pass, rollout, isAhead }: { pass: Pass; rollout: Rollout; isAhead: boolean }) {
  const { side, name, call, grade } = rollout;
  const { claimed, ended } = call?.attempts.at(-1) ?? {};
  return (
    <article class={`candidate ${isAhead ? "chosen" : ""}`}>
      <h2>
        {capital(side)}
        <small>{name}</small>
        {call && <Status {...callBadge(call)} />}
        <span class="links">{call && <a href={callLink(pass, call.id)}>Its call</a>}</span>
      </h2>
      <Facts
        facts={[
          ["Score", grade && ("score" in grade ? percent(grade.score) : `None: ${grade.problem}`)],
          ["Cost", call && call.cost.calls > 0 && costText(call.cost)],
          ["Took", claimed && ended && duration(ended.time - claimed.time)],
          ["Reused", call?.reusedFrom && `from pass ${call.reusedFrom}`],
        ]}
      />
      {call?.outcome?.kind === "failed" && <Notice tone="failed">{call.outcome.message}</Notice>}
    </article>
  );
}

function Outputs({ rollouts }: { rollouts: Rollout[] }) {
  const [left, right] = rollouts.map(({ side, call }) => ({
    label: side,
    output: call?.outcome?.kind === "rollout" ? call.outcome.output : undefined,
  }));
  if (rollouts.some(({ call }) => !call?.outcome))
    return <p class="faint">Outputs are shown once every side has ended.</p>;
  if (left && right) return <SideBySide key={`${left.output} ${right.output}`} left={left} right={right} />;
  return left?.output ? <Folder digest={left.output} none="It delivered nothing." /> : null;
}

function Trajectories({ pass, rollouts }: { pass: Pass; rollouts: Rollout[] }) {
  return (
    <div class="candidates trajectories">
      {rollouts.map(({ side, call }) => (
        <div key={call?.id ?? side}>
          <h3>{capital(side)}</h3>
          {call && <Steps pass={pass} call={call} attempt={call.attempts.at(-1)} />}
        </div>
      ))}
    </div>
  );
}

function Compared({ pass, sides: { by, entrants, repeats } }: { pass: Pass; sides: Answers["sides"] }) {
  const index = Math.max(
    repeats.findIndex((_, place) => param("repeat") === `${place + 1}`),
    0,
  );
  const { sign, showings, rollouts: made } = repeats[index] as Repeat;
  const rollouts = entrants.map((entrant, place) => ({
    ...entrant,
    grade: made[place]?.grade,
    call: pass.calls.find(({ id }) => id === made[place]?.call),
  }));
  const [candidate, baseline] = entrants;
  const views = {
    outputs: <Outputs rollouts={rollouts} />,
    trajectories: <Trajectories pass={pass} rollouts={rollouts} />,
    ...(by === "grades"
      ? { grades: <Criteria pass={pass} repeat={index + 1} /> }
      : { selector: <Choices pass={pass} showings={showings} sign={sign} /> }),
    ...(candidate &&
      baseline && {
        harness: (
          <>
            <p class="faint">− baseline, + candidate</p>
            <Diff before={baseline.harness} after={candidate.harness} />
          </>
        ),
      }),
  };
  const [show, view] = Object.entries(views).find(([name]) => name === param("show")) ?? ["outputs", views.outputs];
  return (
    <div class="sides">
      <Tabs
        quiet
        label="Repeats"
        tabs={repeats.map((repeat, place) => [
          `Repeat ${place + 1}${repeat.sign === undefined ? "" : `, ${ENDINGS.get(repeat.sign)}`}`,
          here({ repeat: place + 1, page: undefined }),
          place === index,
        ])}
      />
      <div class="candidates">
        {rollouts.map((rollout, place) => (
          <Card key={rollout.side} pass={pass} rollout={rollout} isAhead={sign === (place === 0 ? 1 : -1)} />
        ))}
      </div>
      <div class="tools">
        <Tabs
          quiet
          label="What to compare"
          tabs={Object.keys(views).map((name) => [capital(name), here({ show: name, page: undefined }), name === show])}
        />
      </div>
      {view}
    </div>
  );
}

export function Sides({ pass }: { pass: Pass }) {
  return (
    <Loaded asked={useLive("sides", { task: pass.inputs.task.id, pass: pass.generation })}>
      {(sides) => <Compared pass={pass} sides={sides} />}
    </Loaded>
  );
}
