// The bar under the note: a hint for the tool, or what can be done with the selection.

import { $, $$, rgb } from "./dom.js";
import { session } from "./session.js";
import { toolbox } from "./tools.js";

const DETAILS = ["coarse", "normal", "fine"];
const HINTS = {
  select:
    "Drag an element onto another to merge them, or a thumbnail to reorder. Click one for more.",
  lasso: "Draw a loop around what belongs together. It becomes one element.",
  cut: "Draw a line across an element to split it in two.",
  move: "Drag a word or a doodle onto the element that it belongs to.",
  erase:
    "Click or stroke over arrows and stray marks to leave them out. Lasso or Move brings them back.",
};

const ids = () => session.selected.map(({ id }) => id);
const single =
  (action) =>
  (...given) =>
    session.selected.length === 1 && action(session.selected[0], ...given);
const switchRole = (role) =>
  single((element) =>
    session.edit({
      type: "SetRole",
      element: element.id,
      role: element.role === role ? "body" : role,
    }),
  );

export const actions = {
  merge: () => ids().length > 1 && session.edit({ type: "Merge", elements: ids() }),
  remove: () => ids().length && session.edit({ type: "Remove", elements: ids() }),
  title: switchRole("title"),
  credit: switchRole("credit"),
  pin: single(({ id, pin, target }) =>
    session.edit({ type: "Pin", element: id, box: pin ? null : target }),
  ),
  text: single(({ id, url, text = "" }) => {
    const [dialog, field] = [$("#text-dialog"), $("#text-dialog textarea")];
    $("#text-dialog img").src = url;
    field.value = text;
    dialog.returnValue = "";
    $("#text-dialog form").onsubmit = ({ submitter }) => {
      if (submitter.value) session.edit({ type: "SetText", element: id, text: field.value });
    };
    dialog.showModal();
  }),
};
export const resize = single(({ id }, factor) =>
  session.edit({ type: "Resize", element: id, factor }),
);
export const shift = single(({ id, index }, by) => {
  const others = session.elements.filter((element) => element.id !== id);
  if (session.elements[index + by])
    session.edit({ type: "Place", element: id, after: others[index + by - 1]?.id });
});

function orderHint() {
  const cursor = session.element(toolbox.cursor);
  const place = cursor ? `after ${cursor.role === "title" ? "the title" : cursor.label}` : "first";
  return `Click what comes ${place}, or drag from one element to the next. inklay orders the rest.`;
}

function draw() {
  const { selected } = session;
  const [first] = selected;
  const { tool } = toolbox;
  for (const button of $$("#tools button")) button.ariaPressed = button.dataset.tool === tool;
  for (const node of $$(".element, .piece"))
    node.classList.toggle("selected", session.selection.has(node.dataset.id));
  $("#hint").textContent = HINTS[tool] ?? orderHint();
  $("#hint").hidden = first || !session.view;
  $("#order-actions").hidden = $("#hint").hidden || tool !== "order";
  $("#actions").hidden = !first;
  $("#detail").value = DETAILS.indexOf(session.plan?.meta?.detail ?? "normal");
  if (session.view) document.body.style.setProperty("--paper", rgb(session.view.paper));
  if (!first) return;
  $("#merge").disabled = selected.length < 2;
  $("#merge").title =
    selected.length < 2
      ? "Shift-click another element, or drag this one onto it"
      : "Make them one element (M)";
  const states = {
    title: first.role === "title",
    credit: first.role === "credit",
    pin: Boolean(first.pin),
    text: null,
  };
  for (const [name, on] of Object.entries(states))
    Object.assign($(`#${name}`), {
      disabled: selected.length > 1,
      ariaPressed: selected.length > 1 ? null : on,
    });
  for (const button of $$("#steps button"))
    button.ariaPressed = selected.every(({ step }) => step === button.dataset.step);
}

for (const [name, action] of Object.entries(actions)) $(`#${name}`).onclick = action;
for (const button of $$("#tools button"))
  button.onclick = () => toolbox.choose(button.dataset.tool);
for (const button of $$("#steps button"))
  button.onclick = () =>
    session.edit({ type: "SetStep", elements: ids(), step: button.dataset.step });
$("#from-start").onclick = () => toolbox.point(null);
$("#reorder").onclick = () => session.edit({ type: "Reorder" });
$("#detail").oninput = ({ target }) =>
  session.edit({ type: "Regroup", detail: DETAILS[target.value] });
for (const view of $$("#note, #page, #strip")) view.ondblclick = actions.text;

// An element lights up in all three views at once.
addEventListener("pointerover", ({ target, pointerType }) => {
  const id = pointerType === "touch" ? undefined : target.closest?.("[data-id]")?.dataset.id;
  for (const node of $$(".element, .piece, .thumb"))
    node.classList.toggle("hover", node.dataset.id === id);
});
session.on("open", () => toolbox.choose("select"));
session.on("change select tool", draw);
