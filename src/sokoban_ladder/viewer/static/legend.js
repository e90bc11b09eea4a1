import { fill, html } from "./dom.js";
import { icon } from "./icons.js";
import { MARKERS } from "./words.js";

/** The scrubber's legend: its graph, and the kinds of marker that this game has. */
export function createLegend(element) {
  return {
    show(game) {
      const kinds = Object.keys(MARKERS).filter((kind) => game.markers.some((it) => it.kind === kind));
      fill(
        element,
        !game.live && html("li", {}, "Graph: fewest pushes left; hatched once lost"),
        kinds.map((kind) => html("li", {}, icon(kind), MARKERS[kind])),
      );
    },
  };
}
