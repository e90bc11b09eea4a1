// This module draws the scrubber, which is the game's timeline. It has a segment for each level, and can be dragged.

import { fill, html, svg } from "./dom.js";
import { createMarkers } from "./markers.js";

const TAP_PIXELS = 8; // how far a finger may stray during a tap

/** Return a level's length in steps, which is at least 1. */
const span = (level) => Math.max(1, level.last - level.first);

/** Return how far through a level step `at` is, from 0 to 1. */
const proportion = (level, at) => (at - level.first) / span(level);
const percent = (level, at) => `${100 * proportion(level, at)}%`;

/** Return a graph of the fewest pushes left, which ends where the level was lost. `mostPushes` sets its scale. */
function graph(steps, level, mostPushes) {
  const end = level.lostAt ?? level.last;
  const box = { viewBox: `0 ${-mostPushes - 2} ${span(level)} ${mostPushes + 2}`, preserveAspectRatio: "none" };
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

/** Return a level's segment of the timeline: its graph, its name, and hatching from where it was lost. */
function segment(game, level, mostPushes) {
  const tier = game.tiers[level.index];
  let hatching = null;
  if (level.lostAt !== undefined) {
    hatching = html("div", { class: "lost" });
    hatching.style.left = percent(level, level.lostAt);
  }
  const name = html("span", { class: "name" }, `${level.index + 1} `, html("span", { class: "tier" }, tier));
  const element = html("div", { class: "segment" }, graph(game.steps, level, mostPushes), hatching, name);
  element.style.flexGrow = span(level);
  return element;
}

/** Create the scrubber in `element`. A drag calls `onScrub` with a step's index, and a marker calls `onSeek`. */
export function createScrubber(element, { onScrub, onSeek }) {
  const segments = html("div", {
    class: "segments",
    role: "slider",
    tabindex: 0,
    "aria-label": "Tick",
    "aria-valuemin": 0,
    onpointerdown: grab,
    onpointermove: drag,
    onpointerup: release,
  });
  const markerRows = html("div", { class: "markers", role: "group", "aria-label": "Markers" });
  const markers = createMarkers(markerRows, { xOf, onSeek });
  const playhead = html("div", { class: "playhead" });
  let levels = [];
  let touchStart = null; // where a finger came down, until it is known to be scrubbing
  fill(element, segments, markerRows);

  /** Return a step's position, in pixels from the scrubber's left edge. */
  function xOf({ level, at }) {
    const box = segments.children[level.index].getBoundingClientRect();
    return box.left + proportion(level, at) * box.width - segments.getBoundingClientRect().left;
  }

  /** Return the index of the step that is under a pointer. */
  function stepUnder(clientX) {
    const boxes = [...segments.children].map((child) => child.getBoundingClientRect());
    const index = Math.max(0, boxes.findLastIndex((box) => box.left <= clientX));
    const level = levels[index];
    const box = boxes[index];
    const across = Math.min(1, Math.max(0, (clientX - box.left) / box.width));
    return level.first + Math.round(across * (level.last - level.first));
  }

  function grab(event) {
    segments.setPointerCapture(event.pointerId);
    touchStart = event.pointerType === "mouse" ? null : event;
    drag(event);
  }

  /** Scrub to the pointer. A finger may mean to scroll, so it scrubs only once it has gone sideways or is lifted. */
  function drag({ pointerId, clientX, clientY }) {
    if (!segments.hasPointerCapture(pointerId)) return;
    if (touchStart) {
      const sideways = Math.abs(clientX - touchStart.clientX);
      const vertical = Math.abs(clientY - touchStart.clientY);
      if (sideways <= Math.max(TAP_PIXELS, vertical)) return;
      touchStart = null;
    }
    onScrub(stepUnder(clientX));
  }

  function release({ clientX, clientY }) {
    if (touchStart && Math.abs(clientY - touchStart.clientY) <= TAP_PIXELS) onScrub(stepUnder(clientX));
    touchStart = null;
  }

  return {
    show(game) {
      levels = game.levels.filter((level) => level.last >= level.first);
      const mostPushes = game.steps.reduce((most, step) => Math.max(most, step.left ?? 0), 1);
      fill(segments, levels.map((level) => segment(game, level, mostPushes)));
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
