import { svg } from "./dom.js";

export const ICONS = {
  open: "M3 6h6l2 2.5h10V19H3z",
  back: "M14.5 6l-6 6 6 6",
  next: "M9.5 6l6 6-6 6",
  select: "M5.5 4l13.5 7-6 2-2.5 6.5z",
  lasso: "M8 15.5C2 14 2 5 12 4.5s11 9.5 2 11c-3 .5-6 0-6-1.5s4-1 2.5 3c-.7 1.8-2 3-3.5 3.5",
  cut: "M9 5H4v11M15 19h5V8M16 3L8 21",
  move: "M12 3v18M3 12h18M9.5 5.5L12 3l2.5 2.5M9.5 18.5L12 21l2.5-2.5M5.5 9.5L3 12l2.5 2.5M18.5 9.5L21 12l-2.5 2.5",
  erase: "M9 19.5l-5.5-5.5L14 4l7 7-8.5 8.5zM8 9.5l7 7M12 19.5h8",
  order: "M4 5.5L6 4v6M4 15c1-2 4-1 3 1l-3 4h4M12 7h8M12 17h8M12 12h8",
  undo: "M8.5 5L4 9.5 8.5 14M4 9.5h11a5 5 0 010 10h-4",
  redo: "M15.5 5L20 9.5 15.5 14M20 9.5H9a5 5 0 000 10h4",
  theme: "M20 14A8.3 8.3 0 1110 4a7 7 0 0010 10z",
  help: "M12 3a9 9 0 100 18 9 9 0 000-18M9.5 9.5c.5-3 5.5-2.5 5 .3-.3 1.5-2.5 1.5-2.5 3.5M12 16.5v.1",
  play: "M7 4.5l12 7.5-12 7.5z",
  export: "M12 4v11M7.5 10.5L12 15l4.5-4.5M4 16v4h16v-4",
  layout: "M4 4h16v5H4zM4 13h6v7H4zM14 13h6v7h-6z",
  merge: "M4 4h11v5h5v11H9v-5H4z",
  star: "M12 3.5l2.6 5.6 6 .7-4.5 4.2 1.2 6-5.3-3-5.3 3 1.2-6-4.5-4.2 6-.7z",
  sign: "M3 16c5-3 8-12 5-11S6 19 10 15s2 2 5 0 3 0 6 0M3 20h18",
  text: "M5 7V5h14v2M12 5v14M9 19h6",
  pin: "M8 4h8M9.5 4v6L6 14.5h12L14.5 10V4M12 14.5V21",
  remove: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  close: "M6 6l12 12M18 6L6 18",
  minus: "M6 12h12",
  plus: "M6 12h12M12 6v12",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
};

export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true },
    svg("path", { d: ICONS[name] }),
  );
