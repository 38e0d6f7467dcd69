import { actions, resize, shift } from "./actions.js";
import { $ } from "./dom.js";
import { showExports } from "./exports.js";
import { togglePanel } from "./layout-panel.js";
import { choose } from "./opening.js";
import { session } from "./session.js";
import { toolbox } from "./tools.js";
import { Viewport } from "./viewport.js";

const RESIZE_STEP = 1.2;
const TOOLS = { v: "select", l: "lasso", k: "cut", g: "move", e: "erase", o: "order" };

function neighbour(by, event) {
  if (event.altKey) return shift(by);
  const from = session.selected.at(by > 0 ? -1 : 0);
  const next = from ? session.elements[from.index + by] : session.elements.at(by > 0 ? 0 : -1);
  if (next) session.select([...(event.shiftKey ? session.selection : []), next.id]);
}

const WITH_CONTROL = {
  z: (event) => (event.shiftKey ? session.redo() : session.undo()),
  y: () => session.redo(),
  s: showExports,
  a: () => session.select(session.elements.map(({ id }) => id)),
};
const PLAIN = {
  ...Object.fromEntries(
    Object.entries(TOOLS).map(([key, tool]) => [key, () => toolbox.choose(tool)]),
  ),
  arrowleft: (event) => neighbour(-1, event),
  arrowright: (event) => neighbour(1, event),
  m: actions.merge,
  t: actions.title,
  p: actions.pin,
  enter: actions.text,
  delete: actions.remove,
  backspace: actions.remove,
  "[": () => resize(1 / RESIZE_STEP),
  "]": () => resize(RESIZE_STEP),
  "+": () => Viewport.active.zoomBy(1),
  "=": () => Viewport.active.zoomBy(1),
  "-": () => Viewport.active.zoomBy(-1),
  0: () => Viewport.active.fit(),
  "?": () => $("#help-dialog").showModal(),
  " ": () => document.body.classList.add("panning"),
  escape: () => (togglePanel(false), session.select([]), toolbox.choose("select")),
};

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase() ?? "";
  const control = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const ownedByControl = event.target.matches("button")
    ? /^( |enter)$/
    : event.target.matches("input")
      ? /^arrow/
      : null;
  if ($("dialog[open]") || ownedByControl?.test(key)) return;
  const action =
    control && key === "o" ? choose : session.note && (control ? WITH_CONTROL : PLAIN)[key];
  if (!action) return;
  event.preventDefault();
  action(event);
});
for (const name of ["keyup", "blur"])
  addEventListener(name, () => document.body.classList.remove("panning"));
// A button that was clicked must not keep Space and Enter for itself.
addEventListener("click", ({ detail, target }) => detail && target.closest("button")?.blur());
