// The tidied page. Elements glide to their new places; dragging one pins it, and its handle resizes it.

import { $, frame, idAt, steady, svg } from "./dom.js";
import { ICONS } from "./icons.js";
import { guide, sheet, sprite } from "./page-drawing.js";
import { session } from "./session.js";
import { Viewport } from "./viewport.js";

const LEAST_RESIZING = 0.15;

const viewport = new Viewport($("#page"), press);
const [backdrop, pieces, handles] = [svg("g"), svg("g"), svg("g")];
viewport.world.append(backdrop, pieces, handles);
const nodes = new Map();

const ownBox = ({ box: [x0, y0, x1, y1] }) => [0, 0, x1 - x0, y1 - y0];

function put(element, target) {
  const scale = frame(target).width / frame(element.box).width;
  nodes.get(element.id).style.transform =
    `translate(${target[0]}px, ${target[1]}px) scale(${scale})`;
}

function draw() {
  for (const [id, node] of nodes) if (!session.element(id)) (nodes.delete(id), node.remove());
  if (!session.view) return;
  const { view, elements } = session;
  backdrop.replaceChildren(sheet(view), ...view.guides.map((drawn) => guide(drawn, view.paper)));
  for (const element of elements) {
    if (!nodes.has(element.id)) {
      const box = ownBox(element);
      const parts = [sprite(element, box), svg("rect", { class: "reach", ...frame(box) })];
      nodes.set(
        element.id,
        pieces.appendChild(svg("g", { class: "piece", "data-id": element.id }, ...parts)),
      );
    }
    put(element, element.target);
  }
  viewport.show(view.canvas);
  drawHandles();
}

function drawHandles() {
  const pinhead = ({ id, target: [, y0, x1] }) =>
    steady(
      [x1, y0],
      { class: "pinhead", "data-id": id },
      svg("circle", { r: 10 }),
      svg("path", { d: ICONS.pin, transform: "scale(.62) translate(-12 -12)" }),
    );
  const handle = ({ id, target }) =>
    steady(
      target.slice(2),
      { class: "handle", "data-id": id },
      svg("circle", { r: 18 }),
      svg("rect", { x: -5, y: -5, width: 10, height: 10, rx: 2 }),
    );
  handles.replaceChildren(
    ...session.elements.filter(({ pin }) => pin).map(pinhead),
    ...session.selected.map(handle),
  );
}

function press(event, start) {
  const element = session.element(idAt(event));
  const click = (_, released) => session.pick(element?.id, released);
  if (!element) return { click };
  const { id, target } = element;
  const { x, y, width, height } = frame(target);
  const resizing = event.target.closest(".handle");
  const factorAt = (point) =>
    Math.max(LEAST_RESIZING, (point[0] - x + point[1] - y) / (start[0] - x + start[1] - y));
  const boxAt = (point) =>
    resizing
      ? [x, y, x + factorAt(point) * width, y + factorAt(point) * height]
      : target.map((edge, side) => edge + point[side % 2] - start[side % 2]);
  return {
    click,
    drag(point) {
      handles.style.opacity = 0;
      nodes.get(id)?.classList.add("held");
      if (nodes.has(id)) put(element, boxAt(point));
    },
    drop(point) {
      session.select([id]);
      session.edit(
        resizing
          ? { type: "Resize", element: id, factor: factorAt(point) }
          : { type: "Pin", element: id, box: boxAt(point) },
      );
    },
    end(done) {
      handles.style.opacity = 1;
      nodes.get(id)?.classList.remove("held");
      if (!done) draw();
    },
  };
}

session.on("open", () => {
  nodes.clear();
  pieces.replaceChildren();
  if (session.view) viewport.show(session.view.canvas, true);
});
session.on("change", draw);
session.on("select", drawHandles);
