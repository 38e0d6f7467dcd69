// Building the page. Strings only ever become text nodes or attribute values, never markup.

const SVG = "http://www.w3.org/2000/svg";

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

export function set(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  if (children) node.replaceChildren(...children);
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  set(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  set(document.createElementNS(SVG, tag), attributes, children);

export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
export const rgb = (colour) => `rgb(${colour.join(" ")})`;
export const frame = ([x0, y0, x1, y1]) => ({ x: x0, y: y0, width: x1 - x0, height: y1 - y0 });
export const middle = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];
export const line = (points) => `M${points.join("L")}`;

/** Content that keeps its size on the screen at any zoom. */
export const steady = (point, attributes, ...children) =>
  svg(
    "g",
    { ...attributes, transform: `translate(${point})` },
    svg("g", { class: "steady" }, ...children),
  );

/** The id of the element that is drawn under a pointer. */
export const idAt = (event) =>
  document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-id]")?.dataset.id;
