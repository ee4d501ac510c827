import { COMPARE } from "../../events/compare/terms.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { isLive, latestLaunch } from "../projections/run-record.ts";
import { CONDUCTOR, isLit } from "../store/beacon.ts";
import type { Store } from "../store/connection.ts";
import { readOpenJudging } from "../store/journal/judging.ts";
import { readLaunches } from "../store/journal/stored-run.ts";

/** Those that may answer for a run: its open launch's, its open judging's, and its conductor's. */
export async function beaconsOf(store: Store, run: string): Promise<string[]> {
  const [main, grades] = await Promise.all([readLaunches(store, run), readOpenJudging(store, run)]);
  const open = [main, grades].flatMap((journal) =>
    journal && isLive(journal.state.record) ? (latestLaunch(journal.state.record)?.beacon ?? []) : [],
  );
  const { record } = main.state;
  const mayGoOn = learnLaunchOf(record) || latestLaunch(record)?.pins.method.name === COMPARE.name;
  return mayGoOn ? [...open, CONDUCTOR] : open;
}

export async function litOf(store: Store, run: string, beacons: string[]): Promise<string[]> {
  const answers = await Promise.all(beacons.map((beacon) => isLit(store, run, beacon)));
  return beacons.filter((_, index) => answers[index]);
}
