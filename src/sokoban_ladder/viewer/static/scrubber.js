import { fill, html, svg } from "./dom.js";
import { createMarkers } from "./markers.js";

const SLOP = 8; // pixels that a finger strays in a tap

const span = (level) => Math.max(1, level.last - level.first);
const along = (level, at) => (at - level.first) / span(level);
const percent = (level, at) => `${100 * along(level, at)}%`;

/** The fewest pushes left, as a staircase that ends where the level was lost. */
function graph(steps, level, most) {
  const end = level.lostAt ?? level.last;
  const box = { viewBox: `0 ${-most - 2} ${span(level)} ${most + 2}`, preserveAspectRatio: "none" };
  if (steps[level.first].left === undefined) return svg("svg", box);
  let stairs = `M0 ${-steps[level.first].left}`;
  for (let at = level.first; at <= end; at++) {
    if (steps[at].push && steps[at].left !== null) stairs += `H${at - level.first}V${-steps[at].left}`;
  }
  stairs += `H${end - level.first}`;
  return svg(
    "svg",
    box,
    svg("path", { class: "pushes-left", d: `${stairs}V0H0z` }),
    svg("path", { class: "pushes-edge", d: stairs }),
  );
}

function segment(game, level, most) {
  const tier = game.tiers[level.index];
  const lost = level.lostAt !== undefined && html("div", { class: "lost" });
  if (lost) lost.style.left = percent(level, level.lostAt);
  const name = html("span", { class: "name" }, `${level.index + 1} `, html("span", { class: "tier" }, tier));
  const element = html("div", { class: "segment" }, graph(game.steps, level, most), lost, name);
  element.style.flexGrow = span(level);
  return element;
}

/** The scrubber: a segment for each level, over its markers. `onScrub` hears a drag, and `onSeek` a marker. */
export function createScrubber(element, { onScrub, onSeek }) {
  const slider = { role: "slider", tabindex: 0, "aria-label": "Tick", "aria-valuemin": 0 };
  const segments = html("div", { class: "segments", ...slider, onpointerdown: grab, onpointermove: drag, onpointerup: release });
  const underneath = html("div", { class: "markers", role: "group", "aria-label": "Markers" });
  const markers = createMarkers(underneath, { xOf, onSeek });
  const playhead = html("div", { class: "playhead" });
  let [levels, touchedAt] = [[], null];
  fill(element, segments, underneath);

  function xOf({ level, at }) {
    const box = segments.children[level.index].getBoundingClientRect();
    return box.left + along(level, at) * box.width - segments.getBoundingClientRect().left;
  }

  function stepUnder(clientX) {
    const boxes = [...segments.children].map((it) => it.getBoundingClientRect());
    const index = Math.max(0, boxes.findLastIndex((box) => box.left <= clientX));
    const [level, box] = [levels[index], boxes[index]];
    const part = Math.min(1, Math.max(0, (clientX - box.left) / box.width));
    return level.first + Math.round(part * (level.last - level.first));
  }

  function grab(event) {
    segments.setPointerCapture(event.pointerId);
    touchedAt = event.pointerType === "mouse" ? null : event;
    drag(event);
  }

  /** A finger may mean to scroll, so it scrubs only once it has gone sideways, or is lifted. */
  function drag({ pointerId, clientX, clientY }) {
    if (!segments.hasPointerCapture(pointerId)) return;
    if (touchedAt && Math.abs(clientX - touchedAt.clientX) <= Math.max(SLOP, Math.abs(clientY - touchedAt.clientY))) return;
    touchedAt = null;
    onScrub(stepUnder(clientX));
  }

  function release({ clientX, clientY }) {
    if (touchedAt && Math.abs(clientY - touchedAt.clientY) <= SLOP) onScrub(stepUnder(clientX));
    touchedAt = null;
  }

  return {
    show(game) {
      levels = game.levels.filter((level) => level.last >= level.first);
      const most = game.steps.reduce((left, step) => Math.max(left, step.left ?? 0), 1);
      fill(segments, levels.map((level) => segment(game, level, most)));
      markers.show(game);
      segments.setAttribute("aria-valuemax", game.steps.at(-1).tick);
    },

    draw({ level, at, tick }) {
      playhead.style.left = percent(level, at);
      segments.children[level.index].append(playhead);
      segments.setAttribute("aria-valuenow", tick);
    },
  };
}
