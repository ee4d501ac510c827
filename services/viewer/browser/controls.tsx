// The buttons of `ui --allow-control`. Without it they draw nothing.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Action } from "../control-routes.ts";
import { type Params, param, place } from "./address.ts";
import { Facts, Loaded, Notice, type WithChildren } from "./parts.tsx";
import { type Answers, act, useFixed, useLive } from "./query.ts";
import { dollars, figure } from "./wording.ts";

export type Control = Answers["controls"];

/** A control acts on the present, so a page that shows the past has none. */
export function useControl(): Control {
  const { answer = null } = useLive("controls", { at: undefined });
  return param("at") === undefined ? answer : null;
}

interface Asking extends WithChildren {
  action: Action;
  params?: Params;
  title: string;
  /** On the button that does it. */
  yes: string;
  /** While what it would do is still being worked out. */
  isEarly?: boolean;
  control: NonNullable<Control>;
  close(): void;
}

/** The harmless button has the focus, so that a second Enter does nothing rash. */
export function Question({ action, params = {}, title, yes, isEarly, control, close, children }: Asking) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [problem, setProblem] = useState<string>();
  const [isSent, setSent] = useState(false);
  const back = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    back.current?.focus();
  }, []);
  async function send(): Promise<void> {
    setSent(true);
    const problem = await act(action, params);
    setSent(false);
    setProblem(problem);
    if (!problem) dialog.current?.close();
  }
  const trouble = control.refusal ?? problem;
  return (
    <dialog ref={dialog} class="question" aria-label={title} onClose={close}>
      <h2>{title}</h2>
      {!control.refusal && children}
      <div role="status">{trouble && <Notice tone="failed">{trouble}</Notice>}</div>
      <footer>
        <button ref={back} type="button" onClick={() => dialog.current?.close()}>
          Back
        </button>
        {!control.refusal && (
          <button
            type="button"
            class="decisive"
            aria-disabled={isSent || isEarly}
            onClick={() => isSent || isEarly || void send()}
          >
            {isSent ? "Working…" : yes}
          </button>
        )}
      </footer>
    </dialog>
  );
}

function span({ min, max }: { min: number; max: number }, format: (value: number) => string): string {
  return [...new Set([min, max].map((value) => format(value)))].join(" to ");
}

function Resuming({ control, close }: Pick<Asking, "control" | "close">) {
  const [budget, setBudget] = useState("");
  const asked = useFixed("resumption", {});
  const params = { budgetUsd: budget.trim() || undefined };
  return (
    <Question
      action="resume"
      params={params}
      title={`Resume ${place.value.run}?`}
      yes="Resume and spend"
      isEarly={!asked.answer && !asked.problem}
      control={control}
      close={close}
    >
      <p>It goes on with the inputs of its last launch, and pays for the calls that are missing or failed.</p>
      <Loaded asked={asked}>
        {({ calls, usd, spentUsd, budgetUsd, isGradedAfter, concurrency }) => (
          <>
            <Facts
              facts={[
                ["Calls", span(calls, figure)],
                ["Cost", usd ? `about ${span(usd, dollars)}` : "unknown"],
                ["Spent so far", dollars(spentUsd)],
                ["Budget", budgetUsd === null ? "none" : dollars(budgetUsd)],
              ]}
            />
            <p>
              {`${isGradedAfter ? "Grading, repairs" : "Repairs"} and retries come on top. The viewer’s own process makes the calls, ${concurrency} at a time, with its own keys.`}
            </p>
          </>
        )}
      </Loaded>
      <p>Closing this page stops nothing. Stopping “harness2 ui” interrupts the run, and keeps all that is finished.</p>
      <p>
        <label>
          {"New budget for the whole run, in dollars "}
          <input
            inputMode="decimal"
            placeholder="unchanged"
            value={budget}
            onInput={({ currentTarget }) => setBudget(currentTarget.value)}
          />
        </label>
      </p>
    </Question>
  );
}

export function RunControls({ overview: { status, counts } }: { overview: Answers["overview"] }) {
  const control = useControl();
  const [asking, setAsking] = useState<"resume" | "cancel">();
  const [problem, setProblem] = useState<string>();
  if (!control) return null;
  const close = () => setAsking(undefined);
  const button = (text: ComponentChildren, onClick: () => void) => (
    <button type="button" onClick={onClick}>
      {text}
    </button>
  );
  const trouble = problem ?? control.failure;
  return (
    <>
      <div class="actions">
        {control.runsHere && <small>Runs in this viewer</small>}
        {control.isBusy &&
          !["pausing", "cancelling"].includes(status) &&
          button("Pause", () => void act("pause").then(setProblem))}
        {control.isBusy && button("Cancel…", () => setAsking("cancel"))}
        {!control.isBusy && (status !== "done" || counts.failed > 0) && button("Resume…", () => setAsking("resume"))}
      </div>
      {trouble && (
        <div class="refusal" role="status">
          <Notice tone="failed">{trouble}</Notice>
        </div>
      )}
      {asking === "resume" && <Resuming control={control} close={close} />}
      {asking === "cancel" && (
        <Question
          action="cancel"
          title={`Cancel ${place.value.run}?`}
          yes="Cancel the run"
          control={control}
          close={close}
        >
          <p>Its calls, and any judge’s, stop now. What they have spent so far is lost; Pause lets them finish.</p>
          <p>All that is finished is kept, and the run can be resumed.</p>
        </Question>
      )}
    </>
  );
}
