// The tools that work on the note: each turns a gesture into an edit.

import { $$, idAt, line, svg } from "./dom.js";
import { toast } from "./notices.js";
import { session } from "./session.js";

const MOST_POINTS = 2000;

export const toolbox = {
  tool: "select",
  cursor: null, // the element after which the next click of the order tool is read

  choose(tool) {
    const [first] = session.elements;
    this.tool = tool;
    this.cursor = session.selected.at(-1)?.id ?? (first?.role === "title" ? first.id : null);
    if (tool !== "select") session.select([]);
    session.emit("tool");
  },

  point(id) {
    this.cursor = id;
    session.emit("tool");
  },

  press(event, point, overlay) {
    return GESTURES[this.tool]({ id: idAt(event), point, overlay });
  },
};

export const outlineOf = ({ outline, box: [x0, y0, x1, y1] }) =>
  outline ? outline.map((ring) => `${line(ring)}Z`).join("") : `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;

function receive(id) {
  for (const node of $$("#note .element"))
    node.classList.toggle("receiver", node.dataset.id === id);
}

/** A line that follows the pointer, and stays until its edit is done. */
function stroke({ point, overlay }, edit, { closed = false, click } = {}) {
  const points = [point];
  const trail = overlay.appendChild(svg("path", { class: closed ? "trail filled" : "trail" }));
  let pending;
  const send = () => {
    const stride = Math.ceil(points.length / MOST_POINTS);
    pending = session.edit({
      type: edit,
      points: points.filter((_, index) => index % stride === 0),
    });
  };
  return {
    drag: (next) => (points.push(next), trail.setAttribute("d", line(points))),
    drop: send,
    click: click ? () => toast(click) : send,
    end: async () => (await pending, trail.remove()),
  };
}

/** Carry something, drawn by `shape(here)`, onto an element. */
function carry(overlay, shape, onto, except) {
  const ghost = overlay.appendChild(svg("path", { class: "trail filled" }));
  const target = (event) => (idAt(event) === except ? undefined : idAt(event));
  return {
    ghost,
    drag: (here, event) => (shape(ghost, here), receive(target(event))),
    drop: (_, event) => onto(target(event)),
    end: () => (ghost.remove(), receive()),
  };
}

const following =
  (start) =>
  (ghost, [x, y]) =>
    ghost.setAttribute("transform", `translate(${x - start[0]} ${y - start[1]})`);

function readNext(element, after) {
  session.edit({ type: "Place", element, after });
  toolbox.point(element);
}

const GESTURES = {
  select({ id, point, overlay }) {
    const click = (_, event) => session.pick(id, event);
    if (!id) return { click };
    const carried = session.selection.has(id) ? session.selected : [session.element(id)];
    const draw = (ghost, here) => {
      ghost.setAttribute("d", carried.map(outlineOf).join(""));
      following(point)(ghost, here);
    };
    const merge = (onto) =>
      onto
        ? session.edit({ type: "Merge", elements: [onto, ...carried.map((element) => element.id)] })
        : toast(
            "Drop it on another element to merge them. To place it, drag it on the tidied page.",
          );
    return { ...carry(overlay, draw, merge, id), click };
  },

  lasso: (press) =>
    stroke(press, "Lasso", { closed: true, click: "Draw a loop around what belongs together." }),
  cut: (press) => stroke(press, "Cut", { click: "Draw a line across an element to split it." }),
  erase: (press) => stroke(press, "MoveMarks"),

  move({ point, overlay }) {
    const hint = () => toast("Drag a word or a doodle onto the element that it belongs to.");
    const give = (element) =>
      element ? session.edit({ type: "MoveMarks", points: [point], element }) : hint();
    const gesture = carry(overlay, following(point), give);
    session.ask("mark", { point }).then(
      (mark) => mark && gesture.ghost.setAttribute("d", outlineOf(mark)),
      () => {},
    );
    return { ...gesture, click: hint };
  },

  order({ id, point, overlay }) {
    if (!id) return {};
    const draw = (ghost, here) => ghost.setAttribute("d", line([point, here]));
    const link = carry(overlay, draw, (next) => next && readNext(next, id), id);
    return { ...link, click: () => readNext(id, session.element(toolbox.cursor)?.id) };
  },
};
