// The elements in reading order, as thumbnails that can be dragged.

import { $, classes, html, set } from "./dom.js";
import { session } from "./session.js";
import { toolbox } from "./tools.js";
import { isDrag } from "./viewport.js";

const EDGE_PIXELS = 50; // dragging this near an end scrolls the strip
const strip = $("#strip");
const nodes = new Map();

function draw() {
  for (const id of nodes.keys()) if (!session.element(id)) nodes.delete(id);
  const focused = strip.contains(document.activeElement);
  strip.replaceChildren(
    ...session.elements.map(({ id, url, label, text, step, settled, doubtful }) => {
      if (!nodes.has(id))
        nodes.set(
          id,
          html(
            "div",
            { role: "option", "data-id": id },
            html("b"),
            html("img", { src: url, alt: "" }),
          ),
        );
      const words = text?.trim() || "A drawing";
      nodes.get(id).firstChild.textContent = label;
      return set(nodes.get(id), {
        class: classes({ thumb: true, settled, doubtful, [step]: true }),
        title: words,
        "aria-label": `${label}${doubtful ? ", doubtful" : ""}: ${words}`,
      });
    }),
  );
  strip.classList.toggle("crowded", strip.scrollWidth > strip.clientWidth);
  showSelection(focused);
}

function showSelection(focused) {
  const current = session.selected.at(-1) ?? session.elements[0];
  for (const [id, node] of nodes)
    set(node, { "aria-selected": session.selection.has(id), tabindex: id === current.id ? 0 : -1 });
  if (focused) nodes.get(current?.id)?.focus({ preventScroll: true });
  if (session.selection.size)
    nodes.get(current.id).scrollIntoView({ block: "nearest", inline: "nearest" });
}

strip.onpointerdown = (start) => {
  const held = start.target.closest(".thumb");
  if (!held || start.button) return;
  const others = [...strip.children].filter((node) => node !== held);
  const scrolled = strip.scrollLeft;
  let [gap, latest, scrolling] = [null, start, null];

  const follow = () => {
    const { left, right } = strip.getBoundingClientRect();
    strip.scrollLeft +=
      14 * ((latest.clientX > right - EDGE_PIXELS) - (latest.clientX < left + EDGE_PIXELS));
    const across =
      Math.min(latest.clientX, others.at(-1).getBoundingClientRect().right) - start.clientX;
    held.style.translate = `${across + strip.scrollLeft - scrolled}px`;
    gap = others.filter(
      (node) => node.getBoundingClientRect().left + node.offsetWidth / 2 < latest.clientX,
    ).length;
    others.forEach((node, index) => node.classList.toggle("gap-before", index === gap));
    others.at(-1).classList.toggle("gap-after", gap === others.length);
  };
  held.setPointerCapture(start.pointerId);
  held.onpointermove = (event) => {
    latest = event;
    if (!others.length || (gap === null && !isDrag(start, event))) return;
    held.classList.add("held");
    scrolling ??= setInterval(follow, 30);
    follow();
  };
  held.onpointerup = held.onpointercancel = async (event) => {
    held.onpointermove = held.onpointerup = held.onpointercancel = null;
    clearInterval(scrolling);
    const dropped = event.type === "pointerup";
    if (dropped && gap === null)
      return toolbox.tool === "order"
        ? toolbox.point(held.dataset.id)
        : session.pick(held.dataset.id, event);
    if (dropped)
      await session.edit({
        type: "Place",
        element: held.dataset.id,
        after: others[gap - 1]?.dataset.id,
      });
    held.style.translate = "";
    draw();
  };
};

session.on("open", () => nodes.clear());
session.on("change", draw);
session.on("select", () => showSelection(strip.contains(document.activeElement)));
