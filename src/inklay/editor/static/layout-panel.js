// Choosing size, path and guides from pictures, drawing a path, and other arrangements.

import { $, html, line, middle, svg } from "./dom.js";
import { sheet, sprite } from "./page-drawing.js";
import { session } from "./session.js";

const SIZES = { same: "As it is", phone: "Phone", slide: "Slide", a4: "A4", square: "Square" };
const SHAPES = { phone: [9, 19], slide: [16, 9], a4: [210, 297], square: [1, 1] };
const PATHS = {
  auto: "Automatic",
  rows: "Rows",
  columns: "Columns",
  snake: "Snake",
  radial: "Around",
};
const TWO_BOXES = "M4 12h18v18H4zM40 12h18v18H40z";
const GUIDES = {
  auto: ["Automatic", `${TWO_BOXES}M31 16v10M26.5 18.5l9 5M35.5 18.5l-9 5`],
  none: ["None", TWO_BOXES],
  numbers: ["Numbers", `${TWO_BOXES}M11 18l2.5-2v10M46 18c1-3 7-2 5 2l-5 6h6`],
  arrows: ["Arrows", `${TWO_BOXES}M26 21h10l-4-3.5M36 21l-4 3.5`],
};
const CELL = 30;

const panel = $("#layout-panel");
let [seed, asked, offered, drawn] = [0, 0, [], []];

const arrangement = () => ({
  size: "same",
  path: "auto",
  guides: "auto",
  proposal: [],
  ...session.plan.arrangement,
});
const arrange = (fields) => session.edit({ type: "Arrange", ...fields });
const choice = (label, picture, fields) => {
  const now = arrangement();
  const wanted = fields.path ? { proposal: [], ...fields } : fields;
  const chosen = Object.entries(wanted).every(
    ([name, value]) => String(now[name]) === String(value),
  );
  return html("button", { "aria-pressed": chosen, onclick: () => arrange(fields) }, picture, label);
};
const sketch = (d) => svg("svg", { viewBox: "0 0 62 42" }, svg("path", { class: "sketch", d }));

function shape([across, down]) {
  const scale = Math.min(58 / across, 38 / down);
  const [width, height] = [across * scale, down * scale];
  return sketch(`M${31 - width / 2} ${21 - height / 2}h${width}v${height}h${-width}z`);
}

function preview(layout) {
  const pictures = session.elements.map((element) =>
    sprite(element, layout.targets[element.index]),
  );
  const way = svg("path", { class: "way", d: line(layout.targets.map(middle)) });
  return svg("svg", { viewBox: `0 0 ${layout.canvas.join(" ")}` }, sheet(layout), ...pictures, way);
}

/** Replace a row of choices, and leave the keyboard's focus where it was. */
function fill(row, choices) {
  const focused = [...row.children].indexOf(document.activeElement);
  row.replaceChildren(...choices);
  row.children[focused]?.focus();
}

async function draw() {
  if (!session.view) togglePanel(false);
  if (panel.hidden) return;
  const { width, height } = session.plan;
  fill(
    $("#sizes"),
    Object.entries(SIZES).map(([size, label]) =>
      choice(label, shape(SHAPES[size] ?? [width, height]), { size }),
    ),
  );
  fill(
    $("#guides"),
    Object.entries(GUIDES).map(([guides, [label, d]]) => choice(label, sketch(d), { guides })),
  );
  drawn = [];
  drawGrid();
  const [turn, { view }] = [++asked, session];
  // A choice of path changes none of the pictures.
  const subject = JSON.stringify([
    seed,
    arrangement().size,
    arrangement().guides,
    session.elements.map(({ id, role, zoom, pin }) => [id, role, zoom, pin]),
  ]);
  if (offered.subject !== subject) {
    await new Promise(requestAnimationFrame); // the page itself comes first
    const layouts = await session.ask("layouts", { seed }).catch(() => []);
    if (turn !== asked || view !== session.view) return;
    offered = Object.assign(layouts, { subject });
  }
  const [paths, ideas] = [false, true].map((proposed) =>
    offered.filter(({ edit }) => Boolean(edit.proposal) === proposed),
  );
  fill(
    $("#paths"),
    paths.map((layout) =>
      choice(PATHS[layout.edit.path], preview(layout), { path: layout.edit.path }),
    ),
  );
  fill(
    $("#ideas"),
    ideas.map((layout, index) =>
      choice(`Idea ${index + 1}`, preview(layout), {
        path: "auto",
        proposal: layout.edit.proposal,
      }),
    ),
  );
  if (!ideas.length) $("#ideas").append(html("small", {}, "No other ideas for this note."));
}

const cellMiddle = (cell) => [((cell % 3) + 0.5) * CELL, (Math.floor(cell / 3) + 0.5) * CELL];

function drawGrid() {
  const path = drawn.length
    ? drawn
    : (arrangement().path.match(/\d/g) ?? []).map((digit) => digit - 1);
  const cells = Array.from({ length: 9 }, (_, cell) => {
    const [x, y] = cellMiddle(cell).map((value) => value - 14);
    const named = {
      role: "button",
      tabindex: 0,
      "aria-label": `Cell ${cell + 1}`,
      "data-cell": cell,
    };
    return svg("rect", {
      x,
      y,
      width: 28,
      height: 28,
      rx: 5,
      class: path.includes(cell) ? "taken" : "",
      ...named,
    });
  });
  const numbers = path.map((cell, index) =>
    svg("text", { x: cellMiddle(cell)[0], y: cellMiddle(cell)[1] }, String(index + 1)),
  );
  fill($("#grid"), [
    ...cells,
    svg("polyline", { points: path.map(cellMiddle).join(" ") }),
    ...numbers,
  ]);
}

function visit(cell) {
  if (drawn.includes(cell)) return;
  drawn.push(cell);
  drawGrid();
}

/** Use the drawn path. The cells that it has left out follow, the nearest first. */
function finish() {
  while (drawn.length < 9) {
    const [x, y] = cellMiddle(drawn.at(-1));
    const apart = (cell) => Math.hypot(cellMiddle(cell)[0] - x, cellMiddle(cell)[1] - y);
    drawn.push(
      [...Array(9).keys()]
        .filter((cell) => !drawn.includes(cell))
        .sort((a, b) => apart(a) - apart(b))[0],
    );
  }
  arrange({
    path: drawn
      .splice(0)
      .map((cell) => cell + 1)
      .join(),
  });
}

$("#grid").onpointerdown = (start) => {
  const grid = $("#grid");
  const before = drawn.length;
  const over = (event) => {
    const { left, top, width } = grid.getBoundingClientRect();
    const at = [event.clientX - left, event.clientY - top].map((value) => (3 * value) / width);
    // Only a cell's middle counts while drawing, so that a diagonal does not take the cells beside it.
    const near = event === start || Math.hypot(...at.map((value) => (value % 1) - 0.5)) < 0.45;
    if (near && at.every((value) => value >= 0 && value < 3))
      visit(Math.floor(at[0]) + 3 * Math.floor(at[1]));
  };
  grid.setPointerCapture(start.pointerId);
  over(start);
  grid.onpointermove = over;
  grid.onpointerup = grid.onpointercancel = () => {
    grid.onpointermove = grid.onpointerup = grid.onpointercancel = null;
    if (drawn.length > before + 1 || drawn.length === 9) finish();
  };
};
$("#grid").onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.stopPropagation();
  visit(Number(event.target.dataset.cell));
  if (drawn.length === 9) finish();
};

export function togglePanel(open = panel.hidden) {
  panel.hidden = !open;
  $("#layout").ariaExpanded = open;
  if (open) draw();
}

$("#layout").onclick = () => togglePanel();
$("#tools").addEventListener("click", () => togglePanel(false));
$("#more-ideas").onclick = () => ((seed += 1), draw());
session.on("change", draw);
