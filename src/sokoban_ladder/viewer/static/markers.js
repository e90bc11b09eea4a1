// This module draws the markers and their legend. A marker is a button under the scrubber for a notable moment.

import { fill, html } from "./dom.js";
import { icon } from "./icons.js";
import { MARKERS } from "./words.js";

// A marker is this many pixels wide, unless its row has more markers than fit.
const WIDTH = matchMedia("(pointer: coarse)").matches ? 44 : 24;

/** Return the row for a kind of marker. The first row has the endings of the levels. */
const rowOf = (kind) => ({ fatal: 1, missed: 2 })[kind] ?? 0;

/** Return the ascending positions `xs`, moved only as far as needed to lie `gap` apart and not beyond `end`. */
function spread(xs, { gap, end }) {
  const moved = [...xs];
  for (let index = 1; index < moved.length; index++) {
    moved[index] = Math.max(moved[index], moved[index - 1] + gap);
  }
  let limit = end;
  for (let index = moved.length - 1; index >= 0; index--) {
    moved[index] = Math.min(moved[index], limit);
    limit = moved[index] - gap;
  }
  return moved;
}

/**
 * Create the markers in `element`, in rows where none covers another.
 * `xOf` returns a step's position in pixels from the left, and `onSeek` is called with a clicked marker's step index.
 */
export function createMarkers(element, { xOf, onSeek }) {
  let rows = [];

  function markerButton({ kind, byFallback }, step) {
    const label = `${MARKERS[byFallback ? "fallback_fatal" : kind]}, level ${step.level.index + 1}, tick ${step.tick}`;
    const attributes = {
      class: "marker",
      title: label,
      "aria-label": label,
      "data-kind": kind,
      "data-tick": step.tick,
      onclick: () => onSeek(step.at),
    };
    return html("button", attributes, icon(kind));
  }

  function arrange() {
    const end = element.clientWidth;
    for (const row of rows) {
      const width = Math.min(WIDTH, end / row.length);
      const xs = spread(row.map(({ step }) => xOf(step)), { gap: width, end });
      row.forEach(({ button }, index) => {
        button.style.left = `${xs[index] - width / 2}px`;
        button.style.width = `${width}px`;
      });
    }
  }

  new ResizeObserver(arrange).observe(element);

  return {
    show({ markers, steps }) {
      rows = [[], []];
      for (const marker of markers) {
        const step = steps[marker.at];
        const row = rowOf(marker.kind);
        rows[row] ??= [];
        rows[row].push({ step, button: markerButton(marker, step) });
      }
      fill(element, rows.map((row) => html("div", { class: "row" }, row.map(({ button }) => button))));
      arrange();
    },
  };
}

/** Create the legend in `element`. It explains the scrubber's graph, and the kinds of marker that the game has. */
export function createLegend(element) {
  return {
    show(game) {
      const kinds = Object.keys(MARKERS).filter((kind) => game.markers.some((marker) => marker.kind === kind));
      fill(
        element,
        !game.live && html("li", {}, "Graph: fewest pushes left; hatched once lost"),
        kinds.map((kind) => html("li", {}, icon(kind), MARKERS[kind])),
      );
    },
  };
}
