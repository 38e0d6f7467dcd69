// Messages and progress.

import { $ } from "./dom.js";

const READING_MS_PER_CHARACTER = 70;
let timer;

export function toast(message) {
  Object.assign($("#toast"), { textContent: message, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(
    () => ($("#toast").hidden = true),
    2500 + READING_MS_PER_CHARACTER * message.length,
  );
}

/** Show what is going on, with the share that is done if known; nothing ends it. */
export function progress(message, done) {
  $("#progress").hidden = !message;
  $("#progress span").textContent = message ? `${message}…` : "";
  if (done === undefined) $("#progress progress").removeAttribute("value");
  else $("#progress progress").value = done;
}
