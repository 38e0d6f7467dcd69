// Drawing a tidied page from the server's description.

import { frame, line, rgb, svg } from "./dom.js";

export const sheet = ({ canvas: [width, height], paper }) =>
  svg("rect", { class: "sheet", width, height, fill: rgb(paper) });

/** An element's picture where it would be if the element's box were `box`. */
export function sprite({ url, extent }, box) {
  const { x, y, width, height } = frame(box);
  const edges = extent.map((share, side) => (side % 2 ? y + share * height : x + share * width));
  return svg("image", { href: url, preserveAspectRatio: "none", ...frame(edges) });
}

export function guide({ kind, points: [[cx, cy]], size, label, colour, lines }, paper) {
  if (kind !== "number")
    return svg(
      "g",
      { class: "guide" },
      svg("path", { d: lines.map(line).join(""), stroke: rgb(colour), "stroke-width": size }),
    );
  return svg(
    "g",
    { class: "guide" },
    svg("circle", { cx, cy, r: size, fill: rgb(colour) }),
    svg("text", { x: cx, y: cy, fill: rgb(paper), "font-size": 1.15 * size }, label),
  );
}
