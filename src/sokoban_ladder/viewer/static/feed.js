import { fill, html, setCurrent } from "./dom.js";
import { MISSES, WAYS, counted, whyMissed } from "./words.js";

function actionWords(action) {
  const times = action.times > 1 ? ` ×${action.times}` : "";
  const words = {
    push: `push ${action.box} ${WAYS[action.dir]}${times}`,
    goto: `go to (${action.x},${action.y})`,
    moves: `moves ${action.seq}`,
  };
  return words[action.do] ?? "wait";
}

function flags(turn) {
  const why = turn.fallback && whyMissed(turn);
  return [
    turn.fallback && `No usable reply${why ? `: ${why}` : ""}`,
    !turn.fallback && turn.misses && `Retried: ${MISSES[turn.misses[0]]}`,
    turn.dropped && `${counted(turn.dropped, "entry", "entries")} dropped`,
    turn.unreachable && `${turn.unreachable} unreachable`,
    turn.truncated && "Plan cut at the turn's end",
  ].filter(Boolean);
}

function move(steps, turn, letter, n) {
  const { push } = steps[turn.first + n];
  const verdict = turn.fallback ? undefined : push?.verdict;
  const about = {
    class: push ? "move push" : "move",
    title: verdict && `${verdict.replace("_", " ")} push`,
    "data-kind": verdict,
    "data-key": turn.first + n,
  };
  return html("span", about, letter === "." ? "·" : letter);
}

function entry(steps, turn) {
  const warnings = flags(turn).join(" · ");
  return html(
    "li",
    { class: "turn", "data-key": turn.first },
    html("h2", {}, `Turn ${turn.number}`),
    turn.say && html("p", { class: "say", dir: "auto" }, turn.say),
    turn.plan && html("ol", { class: "plan" }, turn.plan.map((it) => html("li", {}, actionWords(it)))),
    html("p", { class: "executed" }, [...turn.executed].map((it, n) => move(steps, turn, it, n))),
    warnings && html("p", { class: "flags" }, warnings),
    turn.notes && html("p", { class: "notes" }, html("b", {}, "Notes"), html("bdi", {}, turn.notes)),
  );
}

/** The feed: the turns of the level that is shown. `onSeek` is given the step that was clicked. */
export function createFeed(element, { onSeek }) {
  const turns = html("ol", { class: "turns", onclick: seekClicked });
  let shown = {};
  fill(element, turns);

  function seekClicked({ target }) {
    const clicked = target.closest("[data-key]");
    if (clicked && getSelection().isCollapsed) onSeek(Number(clicked.dataset.key));
  }

  return {
    draw({ steps }, at) {
      const { level, turn } = steps[at];
      if (level !== shown.level) fill(turns, level.turns.map((it) => entry(steps, it)));
      setCurrent(turns, "move", at);
      const current = setCurrent(turns, "turn", turn?.first);
      if (turn !== shown.turn) element.scrollTop = current?.offsetTop ?? 0;
      shown = { level, turn };
    },
  };
}
