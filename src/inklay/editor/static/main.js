import "./note-view.js";
import "./page-view.js";
import "./strip.js";
import "./keys.js";
import { $, $$ } from "./dom.js";
import { icon } from "./icons.js";
import { start } from "./opening.js";
import { session } from "./session.js";

const root = document.documentElement;

function switchTheme() {
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
}

for (const button of $$("[data-icon]")) button.prepend(icon(button.dataset.icon));
if (localStorage.theme) root.dataset.theme = localStorage.theme;
$("#theme").onclick = switchTheme;
$("#help").onclick = () => $("#help-dialog").showModal();
$("#undo").onclick = () => session.undo();
$("#redo").onclick = () => session.redo();
$("#toast").onclick = () => ($("#toast").hidden = true);
// This comes first, as the views measure the panes that it shows.
session.addEventListener(
  "open",
  () => document.body.classList.toggle("open", Boolean(session.note)),
  { capture: true },
);
session.on("change", () => {
  $("#undo").disabled = !session.past.length;
  $("#redo").disabled = !session.future.length;
});
await start();
