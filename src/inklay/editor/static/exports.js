// Files go to the browser's downloads; the server writes none.

import { ask } from "./api.js";
import { $, html } from "./dom.js";
import { progress, toast } from "./notices.js";
import { session } from "./session.js";

const NAMES = {
  ".jpg": "JPEG",
  ".webp": "WebP",
  ".pptx": "PowerPoint",
  ".html": "Web page",
  ".xopp": "Xournal++",
  ".excalidraw": "Excalidraw",
  ".excalidraw.md": "Excalidraw for Obsidian",
  ".excalidraw.png": "Excalidraw PNG",
  ".excalidraw.svg": "Excalidraw SVG",
  ".md": "Outline in Markdown",
  ".json": "Plan, to carry on later",
};
const ALIASES = [".jpeg", ".md"];
const FILMS = [".gif", ".webp", ".mp4"];
const LINK_LIFE_MS = 60_000;

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFE_MS);
}

async function made(wish) {
  progress("Making your file");
  const response = await ask(session.note, "export", {
    export: wish,
    plans: await session.plans(),
  });
  return [
    await response.blob(),
    decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]),
  ];
}

function formats(row, suffixes, wish) {
  const download = (suffix) =>
    session.run(async () =>
      save(...(await made({ suffix, tidied: $("#export-tidied").checked, ...wish }))),
    );
  const button = (suffix) =>
    html(
      "button",
      { onclick: () => void download(suffix) },
      NAMES[suffix] ?? suffix.slice(1).toUpperCase(),
    );
  $(row).replaceChildren(...suffixes.map(button));
}

export function showExports() {
  formats(
    "#export-page",
    session.note.suffixes.filter((suffix) => !ALIASES.includes(suffix)),
    { kind: "page" },
  );
  formats("#export-show", [".html", ".pptx", ".pdf", ...FILMS], { kind: "show" });
  formats("#export-glide", FILMS, { kind: "show", motion: "glide" });
  formats("#export-words", [".md", ".json"], { kind: "words" });
  $("#export-dialog").showModal();
}

$("#export").onclick = showExports;
$("#present").onclick = () => {
  const tab = open(); // a browser allows it only at once after a click
  if (!tab) return toast("The browser blocked the new tab. Allow it, or export a web page.");
  session.run(async () => {
    const wish = { kind: "show", suffix: ".html", tidied: $("#export-tidied").checked };
    const [blob] = await made(wish).catch((error) => (tab.close(), Promise.reject(error)));
    tab.location = URL.createObjectURL(new Blob([blob], { type: "text/html" }));
  });
};
$("#rescue").onclick = () => {
  const page = session.note.pages > 1 ? `-${session.page + 1}` : "";
  if (session.plan)
    save(
      new Blob([JSON.stringify(session.plan)]),
      `${session.note.name.replace(/\.[^.]*$/, "")}${page}.json`,
    );
};
