import { useEffect, useRef, useState } from "preact/hooks";
import type { Action } from "../control-routes.ts";
import type { Answers } from "../queries.ts";
import { type Params, param, place, withParams } from "./address.ts";
import { logLoss, version } from "./connection.ts";

export type { Answers };

export interface Asked<Answer> {
  answer?: Answer;
  problem?: string;
}

export function apiUrl(name: string, params: Params): string {
  return withParams(`/api/${name}`, { run: place.value.run, ...params });
}

/** Undefined when the viewer cannot be reached, which the page says once, at its top. */
async function ask<Answer>(url: string, method = "GET"): Promise<Asked<Answer> | undefined> {
  const response = await fetch(url, { method }).catch(logLoss);
  const body = await response?.json().catch(logLoss);
  if (body === undefined) return undefined;
  return response?.ok ? { answer: body } : { problem: body.problem };
}

export async function answerTo<Name extends keyof Answers>(name: Name, params: Params) {
  return (await ask<Answers[Name]>(apiUrl(name, params)))?.answer;
}

/** Resolves to what went wrong, if anything did. */
export async function act(action: Action, params: Params = {}): Promise<string | undefined> {
  const asked = await ask(apiUrl(`control/${action}`, params), "POST");
  version.value++;
  return asked ? asked.problem : "The viewer did not answer, so this may not have happened.";
}

/** Sends one request at a time, and then only the newest that is wanted, so a fast slider cannot flood the server. */
function useAnswer<Answer>(url: string, canChange: boolean): Asked<Answer> {
  const [asked, setAsked] = useState<Asked<Answer>>({});
  const { current: queue } = useRef({ next: "", answered: "", isBusy: false });
  useEffect(() => {
    queue.next = url;
    if (queue.isBusy) return;
    queue.isBusy = true;
    void (async () => {
      while (queue.next && (canChange || queue.next !== queue.answered)) {
        const asking = queue.next;
        queue.next = "";
        const latest = await ask<Answer>(asking);
        if (latest) setAsked(latest);
        queue.answered = latest && "answer" in latest ? asking : "";
      }
      queue.isBusy = false;
    })();
  }, [url, version.value]);
  return asked;
}

/** Follows the log and the slider. The last answer stays until the next has come, so nothing flickers. */
export function useLive<Name extends keyof Answers>(name: Name, params: Params = {}): Asked<Answers[Name]> {
  return useAnswer(apiUrl(name, { at: param("at"), ...params }), true);
}

/** For what never changes, such as a blob. It is asked for again only after a failure. */
export function useFixed<Name extends keyof Answers>(name: Name, params: Params): Asked<Answers[Name]> {
  return useAnswer(apiUrl(name, params), false);
}
