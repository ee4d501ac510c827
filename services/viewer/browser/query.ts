import { useEffect, useRef, useState } from "preact/hooks";
import type { Answers } from "../queries.ts";
import { type Params, param, place, withParams } from "./address.ts";
import { version } from "./connection.ts";

export type { Answers };

export interface Asked<Answer> {
  answer?: Answer;
  problem?: string;
}

export function apiUrl(name: string, params: Params): string {
  return withParams(`/api/${name}`, { run: place.value.run, ...params });
}

/** Undefined when the viewer cannot be reached, which the page says once, at its top. */
async function ask<Answer>(url: string): Promise<Asked<Answer> | undefined> {
  const response = await fetch(url).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  if (body === undefined) return undefined;
  return response?.ok ? { answer: body } : { problem: body.problem };
}

export async function answerTo<Name extends keyof Answers>(name: Name, params: Params) {
  return (await ask<Answers[Name]>(apiUrl(name, params)))?.answer;
}

/** One request at a time, and then the latest: a fast slider neither floods the server nor starves the view. */
function useAnswer<Answer>(url: string, edition: number): Asked<Answer> {
  const [asked, setAsked] = useState<Asked<Answer>>({});
  const { current: queue } = useRef({ next: "", isBusy: false });
  useEffect(() => {
    queue.next = url;
    if (queue.isBusy) return;
    queue.isBusy = true;
    void (async () => {
      while (queue.next) {
        const asking = ask<Answer>(queue.next);
        queue.next = "";
        const latest = await asking;
        if (latest) setAsked(latest);
      }
      queue.isBusy = false;
    })();
  }, [url, edition]);
  return asked;
}

/** Follows the log and the slider. The last answer stays until the next has come, so nothing flickers. */
export function useLive<Name extends keyof Answers>(name: Name, params: Params = {}): Asked<Answers[Name]> {
  return useAnswer(apiUrl(name, { at: param("at"), ...params }), version.value);
}

/** For what never changes, such as a blob. It is asked for again only after a failure. */
export function useFixed<Name extends keyof Answers>(name: Name, params: Params): Asked<Answers[Name]> {
  const url = apiUrl(name, params);
  const [retries, setRetries] = useState(0);
  const asked = useAnswer<Answers[Name]>(url, retries);
  const stalledAt = asked.answer === undefined ? version.value : undefined;
  const first = useRef(stalledAt);
  useEffect(() => {
    if (stalledAt !== undefined && stalledAt !== first.current) setRetries(stalledAt);
  }, [stalledAt]);
  return asked;
}
