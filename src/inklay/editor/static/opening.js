// Getting a note in: from the command line, a file, a drop, the clipboard, or earlier work.

import { request } from "./api.js";
import { $, html } from "./dom.js";
import { icon } from "./icons.js";
import { toast } from "./notices.js";
import { session } from "./session.js";
import { forget, keptNotes } from "./store.js";

const HOME = "#open";
let limit = Infinity;

async function planIn(data) {
  if (!(await data.slice(0, 200).text()).trimStart().startsWith("{")) return null;
  try {
    const fields = JSON.parse(await data.text());
    return fields.format === "inklay-plan" ? fields : null;
  } catch {
    return null;
  }
}

async function take([file, ...others]) {
  if (!file) return;
  if (file.size > limit)
    return toast(`${file.name} is larger than ${limit >> 20} MB. Split it or save it smaller.`);
  if (others.length) toast("One file at a time: this opens the first.");
  // A copy, since the browser reads a chosen file anew each time, and fails once it has changed.
  const data = await file.arrayBuffer().then(
    (bytes) => new Blob([bytes]),
    () => null,
  );
  if (!data) return toast(`${file.name} cannot be read. Choose a file, not a folder.`);
  const plan = await planIn(data);
  if (!plan) return session.open({ name: file.name, data });
  return session.view
    ? session.adopt(plan, file.name)
    : toast("That is a plan. Open its note first, then the plan.");
}

const fetched = async (name, path) =>
  session.open({ name, data: await (await request(path)).blob() });

async function listKept() {
  const row = (note) =>
    html(
      "li",
      {},
      html(
        "button",
        { onclick: () => session.open(note) },
        html("bdi", {}, note.name),
        html("small", {}, new Date(note.time).toLocaleDateString()),
      ),
      html(
        "button",
        {
          "aria-label": `Forget ${note.name}`,
          title: "Forget this note",
          onclick: () => drop(note),
        },
        icon("remove"),
      ),
    );
  const drop = ({ key, name }) =>
    confirm(`Forget ${name} and your corrections? Your own file stays.`) &&
    forget(key).then(listKept);
  $("#recent").replaceChildren(...(await keptNotes()).map(row));
}

export async function start() {
  const wanted = location.hash;
  history.replaceState(null, "", `/${wanted}`); // the cookie has the token now
  const facts = await (await request("start")).json();
  limit = facts.limit;
  const kept = await keptNotes();
  const reloaded = kept.find(({ key }) => wanted === `#${key}`);
  if (reloaded) await session.open(reloaded);
  else if (wanted !== HOME && facts.given) await fetched(facts.given, "given");
  else if (wanted !== HOME && kept.length) await session.open(kept[0]);
  if (!session.note) await listKept();
}

session.on("open", () => {
  const { note, page } = session;
  history.replaceState(null, "", note ? `#${note.key}` : HOME);
  document.title = note ? `${note.name} · inklay` : "inklay";
  if (!note) return listKept();
  $("#name").textContent = note.name;
  $("#pager").hidden = note.pages < 2;
  $("#page-number").textContent = `${page + 1} / ${note.pages}`;
  $("#page-back").disabled = page === 0;
  $("#page-next").disabled = page === note.pages - 1;
  $("#blank").hidden = Boolean(session.view);
});
session.on("displaced", ({ detail: { note, page } }) => {
  $("#take-over").onclick = () => ($("#elsewhere").close(), session.open(note, page));
  $("#elsewhere").showModal();
});

export const choose = () => $("#file").click();
$("#choose").onclick = choose;
$("#home").onclick = () => (session.note ? session.close() : choose());
$("#demo").onclick = () => fetched("Example.jpg", "demo");
$("#page-back").onclick = () => session.turnBy(-1);
$("#page-next").onclick = () => session.turnBy(1);
$("#file").onchange = async ({ target }) => {
  await take(target.files);
  target.value = "";
};
$("#elsewhere").oncancel = (event) => event.preventDefault();

addEventListener(
  "dragover",
  (event) => (event.preventDefault(), document.body.classList.add("dropping")),
);
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (!event.dataTransfer.files.length)
    toast("That is not a file. Save the picture first, or copy and paste it.");
  take(event.dataTransfer.files);
});
addEventListener("paste", ({ clipboardData }) => {
  if ($("dialog[open]")) return;
  if (!clipboardData.files.length) toast("There is no picture on the clipboard.");
  take(clipboardData.files);
});
