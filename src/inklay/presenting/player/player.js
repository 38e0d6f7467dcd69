"use strict";
const SWIPE_PIXELS = 40;
const LARGEST_ZOOM = 3.5;
const body = document.body;
const byId = (id) => document.getElementById(id);
const phone = matchMedia("(max-width: 600px)");

// Each note opens with an overview, which is step -1.
const stops = [...document.querySelectorAll(".note")].flatMap((note) => {
  const steps = [...note.querySelectorAll("figure")].map((figure) => +figure.dataset.step);
  return Array.from({ length: Math.max(...steps) + 2 }, (_, index) => ({ note, step: index - 1 }));
});
let at = 0;

function boundsOf(figures) {
  const left = Math.min(...figures.map((f) => f.offsetLeft));
  const top = Math.min(...figures.map((f) => f.offsetTop));
  const width = Math.max(...figures.map((f) => f.offsetLeft + f.offsetWidth)) - left;
  const height = Math.max(...figures.map((f) => f.offsetTop + f.offsetHeight)) - top;
  return { left, top, width, height };
}

function aim(note, figures) {
  const stage = note.querySelector(".stage");
  const [width, height] = [+note.dataset.width, +note.dataset.height];
  Object.assign(stage.style, { width: `${width}px`, height: `${height}px` });
  const box = figures.length ? boundsOf(figures) : { left: 0, top: 0, width, height };
  const largest = LARGEST_ZOOM * Math.sqrt((innerWidth * innerHeight) / (width * height));
  const fit = Math.min(innerWidth / box.width, innerHeight / box.height);
  const scale = Math.min(fit * (figures.length ? 0.8 : 0.97), largest);
  const x = innerWidth / 2 - scale * (box.left + box.width / 2);
  const y = innerHeight / 2 - scale * (box.top + box.height / 2);
  stage.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
}

function go(index) {
  at = Math.max(0, Math.min(stops.length - 1, index));
  const { note, step } = stops[at];
  const zooming = body.dataset.motion === "zoom";
  const shown = step < 0 ? [] : [...note.querySelectorAll(`.element[data-step="${step}"]`)];
  document.querySelector(".current")?.classList.remove("current");
  note.classList.add("current");
  for (const figure of note.querySelectorAll("figure")) {
    figure.classList.toggle("aside", step >= 0 && !shown.includes(figure));
    figure.classList.toggle("ahead", figure.dataset.step > step);
  }
  aim(note, zooming ? shown : []);
  byId("place").textContent = `${at} / ${stops.length - 1}`;
  byId("motion").textContent = zooming ? "Uncover" : "Zoom";
  byId("spoken").textContent = shown.map((f) => f.textContent || f.firstChild.alt).join("\n");
}

const firstStop = () => (body.dataset.motion === "reveal" ? 1 : 0);
const presenting = () => body.classList.contains("show");

function present(on) {
  body.classList.toggle("show", on);
  byId("column").textContent = on ? "Read" : "Present";
  if (on) go(at);
  else for (const stage of document.querySelectorAll(".stage")) stage.removeAttribute("style");
}

function switchMotion() {
  body.dataset.motion = body.dataset.motion === "zoom" ? "reveal" : "zoom";
  go(Math.max(at, firstStop()));
}

function step(by) {
  body.classList.add("moving");
  go(at + by);
}

const KEYS = [
  [["ArrowRight", "ArrowDown", "PageDown", " "], () => step(1)],
  [["ArrowLeft", "ArrowUp", "PageUp", "Backspace"], () => step(-1)],
  [["Home"], () => step(-at)],
  [["End"], () => step(stops.length)],
  [["o", "Escape"], () => step(-1 - stops[at].step)],
  [["m"], switchMotion],
  [
    ["f"],
    () => (document.fullscreenElement ? document.exitFullscreen() : body.requestFullscreen()),
  ],
];
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "r") return present(!presenting());
  if (!presenting() || (event.key === " " && event.target.matches("button"))) return;
  const [, action] = KEYS.find(([keys]) => keys.includes(event.key)) ?? [];
  if (!action) return;
  event.preventDefault();
  action();
});

let pressed = null;
const main = document.querySelector("main");
main.addEventListener("pointerdown", (event) => (pressed = event.button ? null : event));
main.addEventListener("pointerup", (event) => {
  if (!pressed || !presenting()) return;
  const [across, down] = [event.clientX - pressed.clientX, event.clientY - pressed.clientY];
  const swipe = Math.abs(across) > Math.abs(down) ? across : down;
  const picked = pressed.target.closest(".element:not([data-step='-1'])");
  const { note, step: now } = stops[at];
  pressed = null;
  if (Math.abs(swipe) > SWIPE_PIXELS) step(swipe < 0 ? 1 : -1);
  else if (picked && note.contains(picked) && body.dataset.motion === "zoom")
    step(picked.dataset.step - now || 1);
  else step(1);
});

byId("back").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("motion").onclick = switchMotion;
byId("column").onclick = () => present(!presenting());
addEventListener("resize", () => presenting() && go(at));
phone.addEventListener("change", () => present(!phone.matches));
document.querySelector("nav").hidden = false;
at = firstStop();
present(!phone.matches);
