// The small pieces that every view is made of.
import type { ComponentChildren } from "preact";
import type { Page } from "../paging.ts";
import { go, here, param } from "./address.ts";
import type { Answers, Asked } from "./query.ts";
import { type Badge, figure } from "./wording.ts";

export type WithChildren = { children?: ComponentChildren };

export function Status({ tone, text }: Badge) {
  return (
    <span class={`status ${tone}`}>
      <i class="dot" />
      {text}
    </span>
  );
}

export function Empty({ title, children }: WithChildren & { title: string }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Notice({ tone = "warn", children }: WithChildren & { tone?: "warn" | "failed" }) {
  return <div class={`notice ${tone}`}>{children}</div>;
}

export function Loaded<Answer>(props: { asked: Asked<Answer>; children: (answer: Answer) => ComponentChildren }) {
  const { answer, problem } = props.asked;
  if (problem !== undefined) return <Notice tone="failed">{problem}</Notice>;
  return answer === undefined ? (
    <p class="loading">
      Loading… <span>The first look at a large run reads its whole log.</span>
    </p>
  ) : (
    props.children(answer)
  );
}

export function Tabs({ label, tabs, quiet }: { label: string; tabs: [string, string, boolean][]; quiet?: boolean }) {
  return (
    <nav class={quiet ? "choices" : "tabs"} aria-label={label}>
      {tabs.map(([text, href, isCurrent]) => (
        <a key={text} href={href} aria-current={isCurrent ? "page" : undefined}>
          {text}
        </a>
      ))}
    </nav>
  );
}

export function Facts({ facts }: { facts: [string, ComponentChildren][] }) {
  return (
    <dl class="facts">
      {facts.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Progress({ counts }: { counts: Answers["overview"]["counts"] }) {
  const parts = Object.entries(counts).filter(([, count]) => count > 0);
  return (
    <span class="meter of-tasks" role="img" aria-label={parts.map(([name, count]) => `${count} ${name}`).join(", ")}>
      {parts.map(([name, count]) => (
        <i key={name} class={name} style={{ flexGrow: count }} />
      ))}
    </span>
  );
}

export function endedOf({ ok, failed, active, pending }: Answers["overview"]["counts"]): string {
  return `${figure(ok + failed)} of ${figure(ok + failed + active + pending)}`;
}

export const pageWanted = () => Math.max(Math.trunc(Number(param("page"))) || 1, 1);

/** What is typed is kept in the address, as `find`. */
export function Search({ label }: { label: string }) {
  return (
    <input
      type="search"
      placeholder={label}
      aria-label={label}
      value={param("find") ?? ""}
      onInput={({ currentTarget }) =>
        go(here({ find: currentTarget.value || undefined, page: undefined }), { replace: true })
      }
    />
  );
}

/** Without `turn` the page is kept in the address. */
export function Pager({ of, turn }: { of: Omit<Page<unknown>, "items">; turn?: (page: number) => void }) {
  const { page, size, total } = of;
  const last = Math.ceil(total / size);
  if (last <= 1) return null;
  function turnHere(to: number): void {
    go(here({ page: to > 1 ? to : undefined }));
    scrollTo(0, 0);
  }
  // A disabled button would lose the focus on reaching the last page.
  function button(text: string, to: number) {
    const isIdle = to === page || to < 1 || to > last;
    return (
      <button type="button" aria-disabled={isIdle} onClick={() => isIdle || (turn ?? turnHere)(to)}>
        {text}
      </button>
    );
  }
  return (
    <nav class="pager" aria-label="Pages">
      <span>{`${figure((page - 1) * size + 1)}–${figure(Math.min(page * size, total))} of ${figure(total)}`}</span>
      {button("First", 1)}
      {button("Previous", page - 1)}
      {button("Next", page + 1)}
      {button("Last", last)}
    </nav>
  );
}
