import { go, here, param } from "./address.ts";
import { Diff } from "./changes.tsx";
import { Folder } from "./files.tsx";
import { callLink, rolloutCall } from "./flow.tsx";
import { Empty, Notice, Status, Tabs } from "./parts.tsx";
import { type Side, SideBySide } from "./side-by-side.tsx";
import { capital, type Pass } from "./wording.ts";

type Selection = Pass["selections"][number];

/** A rollout of the pass. Only one that the selector was given has an `id`, or a `cause` for being left out. */
interface Entrant extends Side {
  call: string;
  harness: string;
  isCandidate: boolean;
  isChosen?: boolean;
  id?: string;
  cause?: string;
}

function candidatesOf(pass: Pass, { started, ended }: Selection): Entrant[] {
  const { ids = {}, dropped = [], chosen } = ended ?? {};
  return started.pool
    .map(({ label, rollout, harness }) => ({
      label,
      harness,
      output: rollout.kind === "rollout" ? rollout.output : undefined,
      call: rolloutCall(pass, started.mode, label),
      isCandidate: true,
      isChosen: chosen?.label === label,
      id: Object.keys(ids).find((id) => ids[id] === label),
      cause: dropped.find((one) => one.label === label)?.cause,
    }))
    .sort((a, b) => Number(b.isChosen) - Number(a.isChosen));
}

/** The selection's candidates, the chosen one first, and then every other rollout. */
function entrantsOf(pass: Pass, selection: Selection | undefined): Entrant[] {
  const candidates = selection ? candidatesOf(pass, selection) : [];
  const others = pass.calls.flatMap(({ id, mode, label, outcome }) => {
    if (outcome?.kind !== "rollout" || candidates.some(({ call }) => call === id)) return [];
    const edit = pass.calls.findLast(
      (call) => call.mode === mode && call.label === label && call.outcome?.kind === "edit",
    )?.outcome;
    const stage = pass.stages.find(({ started }) => started.mode === mode && started.label === label);
    const isAdmitted = edit?.kind === "edit" && edit.problems.length === 0;
    const harness = isAdmitted ? edit.harness : (stage?.started.start ?? pass.inputs.harness);
    return { label: id.replace(/\/rollout$/, ""), call: id, harness, output: outcome.output, isCandidate: false };
  });
  return [...candidates, ...others];
}

function Card({ pass, side, entrant, all }: { pass: Pass; side: string; entrant: Entrant; all: Entrant[] }) {
  const { label, id, isChosen, cause, call, harness } = entrant;
  const group = (title: string, entrants: Entrant[]) =>
    entrants.length > 0 && (
      <optgroup label={title}>
        {entrants.map((one) => (
          <option key={one.label} value={one.label}>
            {one.label}
          </option>
        ))}
      </optgroup>
    );
  return (
    <article class={`candidate ${isChosen ? "chosen" : ""}`}>
      <h2>
        <select
          aria-label={`${capital(side)} side`}
          value={label}
          onChange={({ currentTarget }) => go(here({ [side]: currentTarget.value }), { replace: true })}
        >
          {group(
            "Candidates",
            all.filter(({ isCandidate }) => isCandidate),
          )}
          {group(
            "Other rollouts",
            all.filter(({ isCandidate }) => !isCandidate),
          )}
        </select>
        {id && <small>{`shown as ${id}`}</small>}
        {isChosen && <Status tone="ok" text="chosen" />}
        <span class="links">
          <a href={callLink(pass, call, "trajectory")}>Trajectory</a>
        </span>
      </h2>
      {cause && <Notice>{`Left out: ${cause}`}</Notice>}
      {param("show") === "harness" && <Diff key={harness} before={pass.inputs.harness} after={harness} />}
    </article>
  );
}

function Reason({ pass, selection: { started, ended } }: { pass: Pass; selection: Selection }) {
  const call = `${started.mode}/select`;
  if (!ended) return <blockquote class="faint">The selector has not chosen yet.</blockquote>;
  const title = !ended.chosen
    ? "Nothing could be chosen"
    : `${ended.fallback ? "Fell back to" : "Why"} ${ended.chosen.label}`;
  return (
    <section>
      <h2>
        {title}
        <span class="links">
          {pass.calls.some(({ id }) => id === call) && <a href={callLink(pass, call, "prompt")}>The selector’s call</a>}
        </span>
      </h2>
      <blockquote>{ended.why}</blockquote>
    </section>
  );
}

function Compared({ pass, all, first }: { pass: Pass; all: Entrant[]; first: Entrant }) {
  const named = (side: string) => all.find(({ label }) => label === param(side));
  const left = named("left") ?? first;
  const right = named("right") ?? all.find((one) => one !== first);
  return (
    <>
      <div class="candidates">
        <Card pass={pass} side="left" entrant={left} all={all} />
        {right && <Card pass={pass} side="right" entrant={right} all={all} />}
      </div>
      {param("show") !== "harness" &&
        (right ? (
          <SideBySide key={`${left.output} ${right.output}`} left={left} right={right} />
        ) : (
          left.output && <Folder digest={left.output} none="It delivered nothing." />
        ))}
    </>
  );
}

function whyNoCandidates({ status }: Pass): string {
  if (status === null) return "Candidates appear once the final rollouts are in.";
  if (status === "base-failed") return "Its base rollouts failed, so no candidate was made. Flow shows why.";
  return "The task ended with no selection. Flow shows why.";
}

export function Candidates({ pass }: { pass: Pass }) {
  const selections = pass.selections.toSorted((a, b) => a.started.mode.localeCompare(b.started.mode));
  const selection =
    selections.find(({ started }) => started.mode === (param("arm") ?? pass.inputs.modes[0])) ?? selections[0];
  const all = entrantsOf(pass, selection);
  const showsHarness = param("show") === "harness";
  if (!all[0]) return <Empty title="No candidates">{whyNoCandidates(pass)}</Empty>;
  return (
    <>
      <div class="tools">
        <Tabs
          quiet
          label="Arms"
          tabs={selections.map(({ started: { mode } }) => [
            capital(mode),
            here({ arm: mode, left: undefined, right: undefined }),
            mode === selection?.started.mode,
          ])}
        />
        <Tabs
          quiet
          label="What to compare"
          tabs={[
            ["Output", here({ show: undefined }), !showsHarness],
            ["Harness", here({ show: "harness" }), showsHarness],
          ]}
        />
      </div>
      {selection ? <Reason pass={pass} selection={selection} /> : <p class="faint">{whyNoCandidates(pass)}</p>}
      <Compared pass={pass} all={all} first={all[0]} />
    </>
  );
}
