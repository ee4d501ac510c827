import { isDeepStrictEqual } from "node:util";
import { digestOf } from "../../events/digest.ts";
import type { Pass } from "../../machines/pass.ts";
import { apply, faultOf, newState, passOf, type State } from "../../services/decisions/state.ts";
import { chainHead, type RunRecord } from "../../services/projections/run-record.ts";
import { parseLogged } from "../../services/store/log.ts";
import { check } from "./audit.ts";
import type { Site } from "./site.ts";

const REPLAY = "replay gives the same state";

function machinesOf(pass: Pass | undefined) {
  if (!pass) return undefined;
  const instances = [pass.task, ...pass.parts.values(), ...[...pass.calls.values()].map(({ instance }) => instance)];
  return instances.map(({ snapshot }) => [snapshot.value, snapshot.context]);
}

const factsOf = ({ run, ...facts }: RunRecord) => [run.snapshot.value, run.snapshot.context, facts];

/** Folds the stored bytes afresh, through the machines. A coordinator that stopped on the way must agree with it there. */
export function checkReplay({ server, journals, record }: Site): void {
  const replayed = newState(record.name, record.log);
  const lastSeqOf = (state: State) => Math.max(...[...state.record.heads.values()].map(({ seq }) => seq));
  const views = journals.map(({ state }) => ({ state, lastSeq: lastSeqOf(state) }));
  for (const [index, bytes] of server.log.stored.entries()) {
    const message = parseLogged(index + 1, bytes, record.log);
    const { task, seq } = message;
    apply(replayed, message);
    if (task !== null) check(!faultOf(replayed, task), REPLAY, `message ${seq}: ${faultOf(replayed, task)}`);
    for (const { state, lastSeq } of views) {
      if (task !== null && chainHead(state.record, task)?.seq === seq) {
        // By digest, since the codec drops a field that is undefined.
        const [theirs, ours] = [state, replayed].map((view) => digestOf(machinesOf(passOf(view, task)) ?? null));
        check(theirs === ours, REPLAY, `a coordinator's machines for ${task} differ at message ${seq}`);
      }
      if (lastSeq !== seq || !isDeepStrictEqual(state.record.heads, replayed.record.heads)) continue;
      const [theirs, ours] = [state, replayed].map((view) => [view.record.ledger.total, view.reservations]);
      check(isDeepStrictEqual(theirs, ours), REPLAY, `a coordinator's money differs at message ${seq}`);
    }
  }
  check(isDeepStrictEqual(factsOf(replayed.record), factsOf(record)), REPLAY, "the records differ");
}
