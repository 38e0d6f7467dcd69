// The note as it was drawn, with its elements, their numbers and their path.

import { $, classes, frame, line, rgb, steady, svg } from "./dom.js";
import { session } from "./session.js";
import { outlineOf, toolbox } from "./tools.js";
import { Viewport } from "./viewport.js";

const GOLDEN_ANGLE = 137.5;
const BADGE_RADIUS = 11;

const [picture, layers, overlay] = [
  svg("image", { preserveAspectRatio: "none" }),
  svg("g"),
  svg("g"),
];
const viewport = new Viewport($("#note"), (event, point) => toolbox.press(event, point, overlay));
viewport.world.append(picture, layers, overlay);
const hues = new Map(); // an element keeps its colour when the order changes

/** Where an element's number stands: on its outline, at the top left, clear of its writing. */
function anchor({ outline, box: [left, top] }) {
  const reach = ([x, y]) => x - left + 1.5 * (y - top);
  return (
    outline?.flat().reduce((best, point) => (reach(point) < reach(best) ? point : best)) ?? [
      left,
      top,
    ]
  );
}

function step(from, to, doubtful) {
  const [across, down] = [to[0] - from[0], to[1] - from[1]];
  const head = svg("path", {
    d: `M${-BADGE_RADIUS - 10}-4l7 4-7 4`,
    transform: `rotate(${(Math.atan2(down, across) * 180) / Math.PI})`,
    "stroke-dasharray": "none",
  });
  return svg(
    "g",
    { class: classes({ step: true, doubtful }) },
    svg("path", { d: line([from, to]) }),
    steady(to, {}, head),
  );
}

function badge({ id, label, settled, doubtful }, point) {
  const cursor = toolbox.tool === "order" && toolbox.cursor === id;
  const attributes = { class: classes({ badge: true, settled, doubtful, cursor }), "data-id": id };
  return steady(point, attributes, svg("circle", { r: BADGE_RADIUS }), svg("text", {}, label));
}

function land(element) {
  if (!hues.has(element.id)) hues.set(element.id, (hues.size * GOLDEN_ANGLE) % 360);
  const attributes = {
    class: "element",
    "data-id": element.id,
    style: `--hue:${hues.get(element.id)}`,
  };
  return svg("g", attributes, svg("path", { class: "land", d: outlineOf(element) }));
}

function draw() {
  $("#note").dataset.tool = toolbox.tool;
  if (!session.view) return layers.replaceChildren();
  const { elements, plan, view } = session;
  const anchors = elements.map(anchor);
  const area = ({ box }) => frame(box).width * frame(box).height;
  layers.replaceChildren(
    ...(plan.marks ?? []).map((mark) =>
      svg("path", {
        class: `left-out ${mark.kind ?? ""}`,
        fill: rgb(view.paper),
        d: outlineOf(mark),
      }),
    ),
    // The paper between an element's strokes counts as the element too.
    ...elements
      .toSorted((a, b) => area(b) - area(a))
      .map(({ id, box }) => svg("rect", { class: "reach", "data-id": id, ...frame(box) })),
    ...elements.map(land),
    ...elements
      .slice(1)
      .filter(({ role }) => role !== "credit")
      .map(({ index, doubtful }) => step(anchors[index - 1], anchors[index], doubtful)),
    ...elements.map((element) => badge(element, anchors[element.index])),
  );
}

session.on("open", () => {
  hues.clear();
  if (!session.view) return;
  const { width, height } = session.plan;
  picture.setAttribute("href", `/api/notes/${session.note.key}/${session.page}/picture`);
  picture.setAttribute("width", width);
  picture.setAttribute("height", height);
  viewport.show([width, height], true);
});
session.on("change tool", draw);
