import { fill, html } from "./dom.js";
import { icon } from "./icons.js";
import { MARKERS } from "./words.js";

const WIDTH = matchMedia("(pointer: coarse)").matches ? 44 : 24; // pixels, unless a row has more markers than fit
const rowOf = (kind) => ({ fatal: 1, missed: 2 })[kind] ?? 0;

/** The rising `xs`, moved only where they must be to lie `gap` apart and between 0 and `end`. */
function spread(xs, gap, end) {
  const moved = [...xs];
  for (let n = 1; n < moved.length; n++) moved[n] = Math.max(moved[n], moved[n - 1] + gap);
  for (let n = moved.length - 1; n >= 0; n--) moved[n] = Math.min(moved[n], (moved[n + 1] ?? end + gap) - gap);
  return moved;
}

/** The markers, in rows where none covers another. `xOf` gives a step's place, in pixels from the left. */
export function createMarkers(element, { xOf, onSeek }) {
  let rows = [];

  function marker({ kind, byFallback }, step) {
    const label = `${MARKERS[byFallback ? "fallback_fatal" : kind]}, level ${step.level.index + 1}, tick ${step.tick}`;
    const about = { class: "marker", title: label, "aria-label": label, "data-kind": kind, "data-tick": step.tick };
    return { step, button: html("button", { ...about, onclick: () => onSeek(step.at) }, icon(kind)) };
  }

  function arrange() {
    const end = element.clientWidth;
    for (const row of rows) {
      const width = Math.min(WIDTH, end / row.length);
      spread(row.map(({ step }) => xOf(step)), width, end).forEach((x, n) => {
        Object.assign(row[n].button.style, { left: `${x - width / 2}px`, width: `${width}px` });
      });
    }
  }

  new ResizeObserver(arrange).observe(element);

  return {
    show({ markers, steps }) {
      rows = [[], []];
      for (const it of markers) (rows[rowOf(it.kind)] ??= []).push(marker(it, steps[it.at]));
      fill(element, rows.map((row) => html("div", { class: "row" }, row.map(({ button }) => button))));
      arrange();
    },
  };
}
