// A picture that can be zoomed and panned, and that hands one-pointer gestures to its owner.

import { html, svg } from "./dom.js";
import { icon } from "./icons.js";

// Margins across and down that keep clear of the controls in the corners: either will do.
const MARGINS = [
  [22, 54],
  [135, 10],
];
const CLICK_SLACK = { mouse: 4, pen: 6, touch: 10 };
const ZOOMS = [0.4, 40]; // against the zoom that fits
const ZOOM_STEP = 1.3;

export const isDrag = (start, event) =>
  Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) >
  (CLICK_SLACK[event.pointerType] ?? 4);

export class Viewport {
  static active; // the one that keys zoom
  world = svg("g");
  size = [1, 1];
  scale = 1;
  #shift = [0, 0];
  #fitted = true;
  #pointers = new Map();
  #gesture = null;

  /**
   * `press(event, point)` returns a gesture with any of `click`, `drag`, `drop` and `end`, which
   * always comes last. One without `drag` pans.
   */
  constructor(root, press) {
    this.root = root;
    Viewport.active ??= this;
    root.append(this.world);
    const button = (name, label, onclick) =>
      html("button", { "aria-label": label, title: label, onclick }, icon(name));
    root.after(
      html(
        "div",
        { class: "zoom island" },
        button("minus", "Zoom out", () => this.zoomBy(-1)),
        button("fit", "Zoom to fit", () => this.fit()),
        button("plus", "Zoom in", () => this.zoomBy(1)),
      ),
    );
    new ResizeObserver(() => this.#fitted && this.fit()).observe(root.parentElement);
    root.onpointerenter = () => (Viewport.active = this);
    root.onpointerdown = (event) => this.#down(event, press);
    root.onpointermove = (event) => this.#move(event);
    root.onpointerup = root.onpointercancel = (event) => this.#up(event);
    root.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#finish());
  }

  show(size, refit = false) {
    const changed = refit || this.#fitted || size[0] !== this.size[0];
    this.size = size;
    if (changed) this.fit();
  }

  fit() {
    const { width, height } = this.root.getBoundingClientRect();
    const scale = this.#fittingScale();
    this.#place(
      scale,
      [width, height].map((side, axis) => (side - scale * this.size[axis]) / 2),
    );
    this.#fitted = true;
  }

  zoomBy(steps) {
    const { left, top, width, height } = this.root.getBoundingClientRect();
    this.#zoom(ZOOM_STEP ** steps, { clientX: left + width / 2, clientY: top + height / 2 });
  }

  pointOf({ clientX, clientY }) {
    const { left, top } = this.root.getBoundingClientRect();
    return [clientX - left, clientY - top].map(
      (value, axis) => (value - this.#shift[axis]) / this.scale,
    );
  }

  #fittingScale() {
    const { width, height } = this.root.getBoundingClientRect();
    const within = (margins) =>
      Math.min(
        ...[width, height].map(
          (side, axis) => Math.max(side - 2 * margins[axis], 40) / this.size[axis],
        ),
      );
    return Math.max(...MARGINS.map(within));
  }

  #place(scale, shift) {
    [this.scale, this.#shift, this.#fitted] = [scale, shift, false];
    this.world.setAttribute("transform", `translate(${shift}) scale(${scale})`);
    this.root.style.setProperty("--px", 1 / scale);
  }

  #pan(across, down) {
    this.#place(this.scale, [this.#shift[0] + across, this.#shift[1] + down]);
  }

  #zoom(factor, around) {
    const [least, most] = ZOOMS.map((zoom) => zoom * this.#fittingScale());
    const scale = Math.max(least, Math.min(most, this.scale * factor));
    this.#place(
      scale,
      this.pointOf(around).map((value, axis) => this.#shift[axis] + value * (this.scale - scale)),
    );
  }

  #wheel(event) {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey)
      this.#zoom(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), event);
    else this.#pan(-event.deltaX, -event.deltaY);
  }

  #down(event, press) {
    if (event.button > 1) return;
    this.root.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    this.#finish(); // a second finger turns a gesture into a pinch
    if (this.#pointers.size > 1) return;
    const pans = event.button === 1 || document.body.classList.contains("panning");
    this.#gesture = { ...(pans ? {} : press(event, this.pointOf(event))), start: event };
  }

  #move(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    const gesture = this.#gesture;
    if (gesture && !(gesture.moved ||= isDrag(gesture.start, event))) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find(
      ({ pointerId }) => pointerId !== event.pointerId,
    );
    if (other) {
      const apart = (one) =>
        Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
      this.#pan((event.clientX - last.clientX) / 2, (event.clientY - last.clientY) / 2);
      const between = {
        clientX: (event.clientX + other.clientX) / 2,
        clientY: (event.clientY + other.clientY) / 2,
      };
      this.#zoom(apart(event) / apart(last), between);
    } else if (gesture?.drag) gesture.drag(this.pointOf(event), event);
    else if (gesture) this.#pan(event.clientX - last.clientX, event.clientY - last.clientY);
  }

  #up(event) {
    if (!this.#pointers.delete(event.pointerId)) return;
    const done = event.type === "pointerup";
    if (done) this.#gesture?.[this.#gesture.moved ? "drop" : "click"]?.(this.pointOf(event), event);
    this.#finish(done);
  }

  #finish(done = false) {
    this.#gesture?.end?.(done);
    this.#gesture = null;
  }
}
