// The address is the whole state of a view, so every view can be linked to.
import { computed, signal } from "@preact/signals";
import { tryParse } from "../../base/failures.ts";

export type Params = Record<string, string | number | undefined>;

const NUMBERS = ["at", "pass", "launch"];

/** A number that was mistyped is dropped, so that the page shows the latest in its place. */
function address(): URL {
  const typed = new URL(location.href);
  for (const name of NUMBERS)
    if (!/^\d{1,15}$/.test(typed.searchParams.get(name) ?? "0")) typed.searchParams.delete(name);
  if (typed.href !== location.href) history.replaceState(null, "", typed);
  return typed;
}

const url = signal(address());

function decoded(segment: string): string {
  return tryParse(() => decodeURIComponent(segment)).data ?? segment;
}

/** `/runs/RUN/VIEW`, or `/runs/RUN/tasks/TASK/VIEW`. With no view it is the first that the method has. */
export const place = computed(() => {
  const [root, run, view, task, taskView] = url.value.pathname.split("/").filter(Boolean).map(decoded);
  const known = root === undefined || root === "runs";
  return { known, run, task, view: task === undefined ? view : taskView };
});

export function param(name: string): string | undefined {
  return url.value.searchParams.get(name) ?? undefined;
}

export function withParams(path: string, params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`;
}

/** The same view with some parameters changed. */
export function here(changes: Params): string {
  return withParams(url.value.pathname, { ...Object.fromEntries(url.value.searchParams), ...changes });
}

export function runPath(run: string): string {
  return `/runs/${encodeURIComponent(run)}`;
}

/** Links within a run keep the moment that is being looked at. */
export function runLink(view?: string, params: Params = {}): string {
  return withParams(runPath(place.value.run ?? "") + (view ? `/${view}` : ""), { at: param("at"), ...params });
}

export function taskLink(task: string, view?: string, params: Params = {}): string {
  const pass = task === place.value.task ? param("pass") : undefined;
  return runLink(`tasks/${encodeURIComponent(task)}${view ? `/${view}` : ""}`, { pass, ...params });
}

export function go(href: string, { replace = false } = {}): void {
  const leaves = new URL(href, location.href).pathname !== location.pathname;
  history[replace ? "replaceState" : "pushState"](null, "", href);
  url.value = address();
  if (leaves) scrollTo(0, 0);
}

export function followLinks(): void {
  addEventListener("popstate", () => {
    url.value = address();
  });
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a");
    if (!link || link.hasAttribute("download") || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey)
      return;
    event.preventDefault();
    go(link.href);
  });
}
