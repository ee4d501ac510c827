// What is around every view: the way back, the state of the connection, the theme and the keys.
import { useEffect, useRef } from "preact/hooks";
import { go, param, place, runLink, taskLink } from "./address.ts";
import { connection } from "./connection.ts";
import { focusRow, openTab, useKeys } from "./keys.ts";
import { visible } from "./wording.ts";

const THEME_KEY = "harness2-theme";
const TROUBLE = {
  "no-viewer": "Disconnected. This page reconnects by itself once “harness2 ui” is running again.",
  "no-store": "The NATS server does not answer. This page goes on when it is back.",
  "no-token": "This page’s token is no longer valid. Open the address that “harness2 ui” printed.",
};
const KEYS = [
  ["← →", "Previous or next event; with Shift, ten"],
  ["0  l", "First or latest event"],
  ["p", "Play or pause"],
  ["j  k", "Next or previous row; Enter opens it"],
  ["[  ]", "Previous or next view"],
  ["u", "Up one level"],
  ["/", "Find a task or a lesson"],
  ["t", "Light or dark"],
  ["?", "These keys"],
];

export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME_KEY) ?? "";
}

/** Going back to the system's own theme forgets the choice, so that the page follows the system again. */
function switchTheme(): void {
  if (localStorage.getItem(THEME_KEY)) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
  applyTheme();
}

function trail(): [text: string, href: string][] {
  const { run, task, view } = place.value;
  const crumbs: [string, string][] = [["harness2", "/"]];
  if (run !== undefined) crumbs.push([run, runLink()]);
  if (task !== undefined) crumbs.push([task, taskLink(task)]);
  if (task !== undefined && view === "call")
    crumbs.push([param("call") ?? "", taskLink(task, view, { call: param("call") })]);
  return crumbs;
}

export function Frame() {
  const help = useRef<HTMLDialogElement>(null);
  const crumbs = trail();
  const title = visible(
    crumbs
      .map(([text]) => text)
      .reverse()
      .join(" · "),
  );
  useEffect(() => {
    document.title = title;
  }, [title]);
  useKeys({
    j: () => focusRow(1),
    k: () => focusRow(-1),
    "]": () => openTab(1),
    "[": () => openTab(-1),
    u: () => go(crumbs.at(-2)?.[1] ?? "/"),
    "/": () => document.querySelector<HTMLElement>("input[type=search]")?.focus(),
    t: switchTheme,
    "?": () => help.current?.showModal(),
  });
  return (
    <>
      <header class="frame">
        <nav aria-label="Where you are">
          {crumbs.map(([text, href]) => (
            <a key={href} href={href}>
              {text}
            </a>
          ))}
        </nav>
        <button type="button" onClick={switchTheme}>
          Theme
        </button>
        <button type="button" class="wide-only" onClick={() => help.current?.showModal()}>
          Keys
        </button>
      </header>
      {connection.value !== "connected" && (
        <p class="trouble" role="alert">
          {TROUBLE[connection.value]}
        </p>
      )}
      <dialog ref={help} aria-label="Keys">
        <h2>Keys</h2>
        {KEYS.map(([keys = "", meaning]) => (
          <p key={keys}>
            <span>
              {keys.split(/ +/).map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </span>
            {meaning}
          </p>
        ))}
        <button type="button" onClick={() => help.current?.close()}>
          Close
        </button>
      </dialog>
    </>
  );
}
