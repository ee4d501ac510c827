// A pass as the method plans it, with each step filled in as it happens.
import type { Arm, Mode } from "../../../events/refine/terms.ts";
import { taskLink } from "./address.ts";
import { Status, type WithChildren } from "./parts.tsx";
import { type Badge, type Call, callBadge, capital, type Pass, setbacksOf } from "./wording.ts";

export function callLink(pass: Pass, call: string, show?: string): string {
  return taskLink(pass.inputs.task.id, "call", { call, show });
}

function Node(props: { title: string; badge?: Badge; href?: string; call?: Call; chosen?: boolean }) {
  const { title, badge, href, call, chosen } = props;
  if (!badge) return <span class="node planned">{title}</span>;
  const isReused = call && call.reusedFrom !== null;
  const setbacks = call && !isReused && setbacksOf(call);
  return (
    <a class={`node ${badge.tone} ${chosen ? "chosen" : ""}`} href={href}>
      <b>
        {title} {chosen && <small>chosen</small>}
      </b>
      <span class="outcome">
        <Status {...badge} /> {isReused && <small>reused</small>}
      </span>
      {setbacks && <small class="setbacks">{setbacks}</small>}
    </a>
  );
}

function CallNode(props: { pass: Pass; call?: Call; title: string; badge?: Badge; chosen?: boolean }) {
  const { pass, call, title, badge, chosen } = props;
  if (!call) return <Node title={title} />;
  return (
    <Node title={title} badge={badge ?? callBadge(call)} href={callLink(pass, call.id)} call={call} chosen={chosen} />
  );
}

const callOf = (pass: Pass, id: string) => pass.calls.find((call) => call.id === id);
const selectionOf = (pass: Pass, arm: Arm) => pass.selections.find(({ started }) => started.mode === arm);

const stageOf = (pass: Pass, arm: Arm, label: string) =>
  pass.stages.find(({ started }) => started.mode === arm && started.label === label);

/** The id of the call that made a base's or a stage's rollout, which a stage may share with another. */
export function rolloutCall(pass: Pass, arm: Arm, label: string): string {
  const own = stageOf(pass, arm, label)?.ended?.shares ?? label;
  return callOf(pass, own) ? own : `${arm}/${own}/rollout`;
}

/** A thrifty pass has gone past a stage that never began. */
function isSkipped(pass: Pass, mode: Mode, label: string): boolean {
  const round = pass.plan.rounds[mode].findIndex(({ compositions }) => compositions.includes(label)) + 1;
  const hasMovedOn = round > 0 && pass.stages.some(({ started }) => started.mode === mode && started.round > round);
  return !stageOf(pass, mode, label) && (hasMovedOn || selectionOf(pass, mode) !== undefined);
}

function Stage({ pass, mode, label, rollout }: { pass: Pass; mode: Mode; label: string; rollout: string }) {
  const [edit, repair, probe] = ["edit", "repair", "rollout"].map((step) => callOf(pass, `${mode}/${label}/${step}`));
  const stage = stageOf(pass, mode, label);
  const shares = stage?.ended?.shares;
  const outcome = (repair ?? edit)?.outcome;
  let badge: Badge | undefined;
  if (outcome?.kind === "edit" && outcome.problems.length === 0) {
    badge = {
      tone: "ok",
      text: repair ? "repaired" : outcome.harness === stage?.started.start ? "no change" : "edited",
    };
  } else if (probe || shares) {
    badge = { tone: "failed", text: "fell back" };
  }
  return (
    <div class="stage">
      <CallNode pass={pass} call={repair ?? edit} title={label} badge={badge} />
      <CallNode
        pass={pass}
        call={shares ? callOf(pass, rolloutCall(pass, mode, label)) : probe}
        title={isSkipped(pass, mode, label) ? "skipped" : rollout}
        badge={shares ? { tone: "ok", text: `shares ${shares}` } : undefined}
        chosen={selectionOf(pass, mode)?.ended?.chosen?.label === label}
      />
    </div>
  );
}

function Selection({ pass, arm }: { pass: Pass; arm: Arm }) {
  const selection = selectionOf(pass, arm);
  const made = selection?.ended;
  const call = callOf(pass, `${arm}/select`);
  const asking = call && !call.outcome ? callBadge(call) : undefined;
  let badge: Badge | undefined = selection && (asking ?? { tone: "active", text: "selecting" });
  if (made?.chosen) {
    badge = {
      tone: made.fallback ? "warn" : "ok",
      text: `${made.fallback ? "fell back to" : "chose"} ${made.chosen.label}`,
    };
  } else if (made) {
    badge = { tone: "failed", text: "no candidate" };
  }
  return <Node title="select" badge={badge} call={call} href={taskLink(pass.inputs.task.id, "candidates", { arm })} />;
}

function Column({ title, children }: WithChildren & { title: string }) {
  return (
    <div class="column">
      <h3>{title}</h3>
      <div>{children}</div>
    </div>
  );
}

function Lane({ pass, mode }: { pass: Pass; mode: Mode }) {
  const rounds = pass.plan.rounds[mode];
  const reflection = callOf(pass, `${mode}/reflect`);
  const pinned = pass.modes[mode]?.started;
  const stages = (labels: string[], rollout: string) =>
    labels.map((label) => <Stage key={label} pass={pass} mode={mode} label={label} rollout={rollout} />);
  // The style sheet joins the finals' lines by how many more rows the proposals take.
  const { invariant = [], domain = [], compositions = [] } = rounds[0] ?? {};
  const spareRows = compositions.length > 0 ? invariant.length + domain.length - compositions.length : 0;
  const library = pinned?.library ? "reads lessons of earlier tasks" : "reads no lessons";
  return (
    <section>
      <h2>
        {capital(mode)} <small>{pinned ? library : !pass.status && "waits for its turn"}</small>
      </h2>
      <div class="lane">
        <div class="rounds" style={{ "--width": String(spareRows) }}>
          {rounds.map(({ invariant, domain, compositions }, index) => (
            <div class="round" key={invariant[0] ?? domain[0]}>
              <Column title={rounds.length > 1 ? `Proposals, round ${index + 1}` : "Proposals"}>
                {stages([...invariant, ...domain], compositions.length > 0 ? "probe" : "final")}
              </Column>
              {compositions.length > 0 && (
                <Column title={compositions.length > 1 ? "Compositions" : "Composition"}>
                  {stages(compositions, "final")}
                </Column>
              )}
            </div>
          ))}
        </div>
        <Column title="Selection">
          <Selection pass={pass} arm={mode} />
        </Column>
        {pass.inputs.library && (
          <Column title="Reflection">
            <CallNode
              pass={pass}
              call={reflection}
              title={!reflection && pass.modes[mode]?.ended ? "skipped" : "reflect"}
            />
          </Column>
        )}
      </div>
    </section>
  );
}

const TRIAGED = {
  stop: { tone: "ok", text: "stop" },
  refine: { tone: "ok", text: "refine" },
  audit: { tone: "ok", text: "refine, as an audit" },
} as const;

export function Flow({ pass }: { pass: Pass }) {
  const { modes, control } = pass.inputs;
  const samples = (labels: string[]) =>
    labels.map((label) => {
      const chosen = pass.selections.some(({ ended }) => ended?.chosen?.label === label);
      return <CallNode key={label} pass={pass} call={callOf(pass, label)} title={label} chosen={chosen} />;
    });
  const triage = callOf(pass, "triage");
  const refines = pass.status !== "base-failed";
  return (
    <div class="flow">
      <section>
        <h2>
          Bases <small>the agent with its harness as it is</small>
        </h2>
        <div class="samples">
          {samples(pass.plan.bases)}
          {triage && (
            <CallNode pass={pass} call={triage} title="triage" badge={pass.triage && TRIAGED[pass.triage.decision]} />
          )}
        </div>
      </section>
      {refines && modes.map((mode) => <Lane key={mode} pass={pass} mode={mode} />)}
      {refines && control && (
        <section>
          <h2>
            Best of n <small>more bases, and the same selector</small>
          </h2>
          <div class="samples">
            {samples(pass.plan.samples)}
            <Selection pass={pass} arm="best-of-n" />
          </div>
        </section>
      )}
    </div>
  );
}
