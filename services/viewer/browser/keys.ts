import { useLayoutEffect } from "preact/hooks";

/** Keys that work anywhere on the page, except while typing or in a dialog. */
export function useKeys(actions: Record<string, (event: KeyboardEvent) => void>): void {
  useLayoutEffect(() => {
    function hear(event: KeyboardEvent): void {
      // A drop-down keeps the focus after a choice, and has the up and down arrows for the next.
      const fields = `input[type=search], dialog[open]${["ArrowLeft", "ArrowRight"].includes(event.key) ? "" : ", select"}`;
      const isTyping = event.target instanceof Element && event.target.closest(fields);
      const action = actions[event.key];
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action(event);
    }
    addEventListener("keydown", hear);
    return () => removeEventListener("keydown", hear);
  });
}

export function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("main :is(.row, a.node)")];
  const current = rows.indexOf(document.activeElement as HTMLElement);
  rows[Math.max(current + step, 0)]?.focus();
}

export function openTab(step: 1 | -1): void {
  const tabs = [...document.querySelectorAll<HTMLElement>(".tabs a")];
  tabs.at((tabs.findIndex((tab) => tab.hasAttribute("aria-current")) + step) % tabs.length)?.click();
}
