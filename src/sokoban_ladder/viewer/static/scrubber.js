/* global byId, html, svg, icon, MARKERS */
/* exported buildScrubber, drawPlayhead, stepUnder */

const span = (level) => Math.max(1, level.last - level.first);
const percent = (level, at) => `${(100 * (at - level.first)) / span(level)}%`;
const played = (game) => game.levels.filter((level) => level.last >= level.first);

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

function segment(game, level, most, tier) {
  const lost = level.lostAt !== undefined && html("div", { class: "lost" });
  if (lost) lost.style.left = percent(level, level.lostAt);
  const name = html("span", { class: "name" }, `${level.index + 1} `, html("span", { class: "tier" }, tier));
  return html("div", { class: "segment" }, graph(game.steps, level, most), lost, name);
}

function marker(game, level, { kind, at }, seek) {
  const { tick } = game.steps[at];
  const label = `${MARKERS[kind]}, level ${level.index + 1}, tick ${tick}`;
  const about = { class: "marker", title: label, "aria-label": label, "data-kind": kind, "data-tick": tick };
  const button = html("button", about, icon(kind));
  button.style.left = percent(level, at);
  button.onclick = () => seek(at);
  return button;
}

function buildScrubber(game, tiers, seek) {
  const most = game.steps.reduce((left, step) => Math.max(left, step.left ?? 0), 1);
  const rows = played(game).map((level) => {
    const markers = level.markers.map((it) => marker(game, level, it, seek));
    const pair = [segment(game, level, most, tiers[level.index]), html("div", { class: "lane" }, markers)];
    for (const element of pair) element.style.flexGrow = span(level);
    return pair;
  });
  byId("segments").replaceChildren(...rows.map(([above]) => above));
  byId("markers").replaceChildren(...rows.map(([, below]) => below));
  byId("segments").setAttribute("aria-valuemax", game.steps.at(-1).tick);

  const kinds = Object.keys(MARKERS).filter((kind) => game.markers.some((it) => it.kind === kind));
  const judged = game.steps[0].left !== undefined;
  byId("legend").replaceChildren(
    judged ? html("li", {}, "Graph: fewest pushes left; hatched once lost") : "",
    ...kinds.map((kind) => html("li", {}, icon(kind), MARKERS[kind])),
  );
}

function drawPlayhead(step, at) {
  const playhead = byId("playhead") ?? html("div", { id: "playhead" });
  playhead.style.left = percent(step.level, at);
  byId("segments").children[step.level.index].append(playhead);
  byId("segments").setAttribute("aria-valuenow", step.tick);
}

function stepUnder(game, clientX) {
  const boxes = [...byId("segments").children].map((it) => it.getBoundingClientRect());
  const index = Math.max(0, boxes.findLastIndex((box) => box.left <= clientX));
  const [level, box] = [game.levels[index], boxes[index]];
  const along = Math.min(1, Math.max(0, (clientX - box.left) / box.width));
  return level.first + Math.round(along * (level.last - level.first));
}
