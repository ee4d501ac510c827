import { Fragment, options, render } from "preact";
import { followLinks, place } from "./address.ts";
import { stayConnected } from "./connection.ts";
import { applyTheme, Frame } from "./frame.tsx";
import { Empty } from "./parts.tsx";
import { Run } from "./run.tsx";
import { Runs } from "./runs.tsx";
import { Slider } from "./slider.tsx";
import { Task } from "./task.tsx";
import { visible } from "./wording.ts";

/** Preact escapes markup but not control characters. This makes those visible, in every element. */
function showControlCharacters(): void {
  const shown = (child: unknown): unknown =>
    typeof child === "string" ? visible(child) : Array.isArray(child) ? child.map(shown) : child;
  const next = options.vnode;
  options.vnode = (node) => {
    if (typeof node.type === "string") Object.assign(node.props, { children: shown(node.props.children) });
    next?.(node);
  };
}

function Page() {
  const { known, run, task } = place.value;
  if (!known) return <Empty title="There is no such page" />;
  if (run === undefined) return <Runs />;
  return (
    <Fragment key={JSON.stringify([run, task])}>
      {task === undefined ? <Run /> : <Task id={task} />}
      <Slider />
    </Fragment>
  );
}

showControlCharacters();
applyTheme();
followLinks();
stayConnected();
render(
  <>
    <Frame />
    <Page />
  </>,
  document.body,
);
