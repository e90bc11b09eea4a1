// This module draws the icons for a game's notable moments, such as a fatal push or a solved level.

import { svg } from "./dom.js";

const DISC = "M10 1a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
// Each icon has two paths: its filled shape, and the sign that is drawn on that shape.
const ICONS = {
  fatal: ["M10 0l10 10-10 10L0 10z", "M10 5.5v5M10 14.2v.1"],
  deadlock: ["M1.5 1.5h17v17h-17z", "M6.5 6.5l7 7M13.5 6.5l-7 7"],
  solved: [DISC, "M6 10.5l3 3 5-6.5"],
  outofsteps: ["M3 1h14v3l-5 6 5 6v3H3v-3l5-6-5-6z", "M8 16h4"],
  stopped: ["M6 1h8l5 5v8l-5 5H6l-5-5V6z", "M6.5 10h7"],
  given_up: ["M2 1h17l-4 6 4 6H5v6H2z", "M6.5 7h4"],
  missed: ["M10 1l10 18H0z", "M7.5 14h5"],
};

/** Return the icon for a kind of moment, or null if that kind has none. */
export function icon(kind) {
  if (!ICONS[kind]) return null;
  const [shape, sign] = ICONS[kind];
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 20 20", "data-kind": kind, "aria-hidden": "true" },
    svg("path", { class: "shape", d: shape }),
    svg("path", { class: "sign", d: sign }),
  );
}
