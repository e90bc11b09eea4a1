import { fill, html, svg } from "./dom.js";
import { icon } from "./icons.js";
import { MARKERS } from "./words.js";

const span = (level) => Math.max(1, level.last - level.first);
const percent = (level, at) => `${(100 * (at - level.first)) / span(level)}%`;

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
  return html("div", { class: "segment" }, graph(game.steps, level, most), lost, name);
}

function marker(game, level, { kind, at }, onSeek) {
  const { tick } = game.steps[at];
  const label = `${MARKERS[kind]}, level ${level.index + 1}, tick ${tick}`;
  const about = { class: "marker", title: label, "aria-label": label, "data-kind": kind, "data-tick": tick };
  const button = html("button", about, icon(kind));
  button.style.left = percent(level, at);
  button.onclick = () => onSeek(at);
  return button;
}

/** The scrubber: a segment for each level, over its markers. `onSeek` is given the step that is chosen. */
export function createScrubber(element, { onSeek }) {
  const slider = { role: "slider", tabindex: 0, "aria-label": "Tick", "aria-valuemin": 0 };
  const segments = html("div", { class: "segments", ...slider, onpointerdown: grab, onpointermove: drag });
  const markers = html("div", { class: "markers", role: "group", "aria-label": "Markers" });
  const playhead = html("div", { class: "playhead" });
  let levels = [];
  fill(element, segments, markers);

  function stepUnder(clientX) {
    const boxes = [...segments.children].map((it) => it.getBoundingClientRect());
    const index = Math.max(0, boxes.findLastIndex((box) => box.left <= clientX));
    const [level, box] = [levels[index], boxes[index]];
    const along = Math.min(1, Math.max(0, (clientX - box.left) / box.width));
    return level.first + Math.round(along * (level.last - level.first));
  }

  function grab(event) {
    segments.setPointerCapture(event.pointerId);
    drag(event);
  }

  function drag({ pointerId, clientX }) {
    if (segments.hasPointerCapture(pointerId)) onSeek(stepUnder(clientX));
  }

  return {
    show(game) {
      levels = game.levels.filter((level) => level.last >= level.first);
      const most = game.steps.reduce((left, step) => Math.max(left, step.left ?? 0), 1);
      const lane = (level) => html("div", { class: "lane" }, level.markers.map((it) => marker(game, level, it, onSeek)));
      fill(segments, levels.map((level) => segment(game, level, most)));
      fill(markers, levels.map(lane));
      for (const row of [segments, markers]) levels.forEach((level, n) => (row.children[n].style.flexGrow = span(level)));
      segments.setAttribute("aria-valuemax", game.steps.at(-1).tick);
    },

    draw({ level, at, tick }) {
      playhead.style.left = percent(level, at);
      segments.children[level.index].append(playhead);
      segments.setAttribute("aria-valuenow", tick);
    },
  };
}
