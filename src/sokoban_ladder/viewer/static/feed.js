// This module draws the feed, which lists a level's turns: what the player asked for, and what was played.

import { fill, html, setCurrent } from "./dom.js";
import { DIRECTIONS, counted, missWords, whyBlocked, whyMissed } from "./words.js";

/** Return an action of a plan in words, such as "push 2 left ×3". */
function actionWords(action) {
  const times = action.times > 1 ? ` ×${action.times}` : "";
  const words = {
    push: `push ${action.box} ${DIRECTIONS[action.dir]}${times}`,
    goto: `go to (${action.x},${action.y})`,
    moves: `moves ${action.seq}`,
  };
  return words[action.do] ?? "wait";
}

/** Return a short phrase for each thing that went wrong in a turn. */
function warningsOf(turn) {
  const warnings = [];
  if (turn.fallback) {
    const cause = whyMissed(turn);
    warnings.push(cause ? `No usable reply: ${cause}` : "No usable reply");
  } else if (turn.misses) {
    warnings.push(`Retried: ${missWords(turn.misses[0])}`);
  }
  // The counts are needed only if the replay does not say what became of each entry.
  if (!turn.fates) {
    if (turn.dropped) warnings.push(`${counted(turn.dropped, "entry", "entries")} dropped`);
    if (turn.unreachable) warnings.push(`${turn.unreachable} unreachable`);
    if (turn.truncated) warnings.push("Plan cut at the turn's end");
  }
  return warnings;
}

/** Return a list item for each entry of a turn's reply. `fates` covers every entry, and `plan` the readable ones. */
function entryItems({ plan = [], fates = plan.map(() => ["played", "", true]) }) {
  const actions = [...plan];
  return fates.map(([fate, note, wasRead]) =>
    html(
      "li",
      { "data-fate": note ? fate : undefined },
      wasRead && actionWords(actions.shift()),
      note && html("span", { class: "fate" }, html("b", {}, fate.replace("_", " ")), `: ${note}`),
    ),
  );
}

/** Return the element for one move that was played. `letter` is U, D, L or R, or "." for a wait. */
function moveElement(step, letter) {
  const { turn, push, blocked } = step;
  const verdict = turn.fallback ? undefined : push?.verdict;
  let title;
  if (blocked) title = whyBlocked(step);
  else if (verdict) title = `${verdict.replace("_", " ")} push`;
  else if (push && !push.verdict) title = "push that the solver could not judge";
  const attributes = {
    class: `move${push ? " push" : ""}${blocked ? " blocked" : ""}`,
    title,
    "data-kind": verdict,
    "data-key": step.at,
  };
  return html("span", attributes, letter === "." ? "·" : letter);
}

function labelled(label, content) {
  return html("div", { class: `labelled ${label.toLowerCase()}` }, html("span", { class: "label" }, label), content);
}

/** Return the element with a model's own words for one request of a turn. Any request but the first is the retry. */
function replyElement({ told: correction, thinking, text }, index) {
  const fold = (label, words, { isOpen }) =>
    html("details", { open: isOpen ? "" : undefined }, html("summary", {}, label), html("pre", { dir: "auto" }, words));
  return html(
    "div",
    { class: "reply" },
    correction && html("p", { class: "flags" }, `We said: ${correction}`),
    thinking && fold("Thinking", thinking, { isOpen: false }),
    fold(index > 0 ? "Reply to the retry" : "Reply", text || "(no text)", { isOpen: true }),
  );
}

/** Return the list item for a whole turn. `isSolvers` says that it is the solver's, which nobody asked for or played. */
function turnItem(steps, turn, isSolvers) {
  const warnings = warningsOf(turn).join(" · ");
  const entries = entryItems(turn);
  let planLabel = turn.fallback ? "Solver" : "Asked";
  if (isSolvers) planLabel = "Plan";
  const moves = [...turn.executed].map((letter, index) => moveElement(steps[turn.first + index], letter));
  return html(
    "li",
    { class: "turn", "data-key": turn.first },
    html("h2", {}, `Turn ${turn.number}`),
    turn.say && html("p", { class: "say", dir: "auto" }, turn.say),
    entries.length > 0 && labelled(planLabel, html("ol", { class: "plan" }, entries)),
    labelled(isSolvers ? "Moves" : "Played", html("p", { class: "executed" }, moves)),
    warnings && html("p", { class: "flags" }, warnings),
    turn.notes && html("p", { class: "notes" }, html("b", {}, "Notes"), html("bdi", {}, turn.notes)),
    turn.picture && html("img", { class: "picture", src: turn.picture, alt: "The picture that the player got" }),
    turn.drawing && html("pre", { class: "drawing", title: "The drawing that the player got" }, turn.drawing),
    turn.replies?.map(replyElement),
  );
}

/** Scroll a long list of moves to `move` if it is out of sight. The page itself does not scroll. */
function scrollListTo(move) {
  const list = move?.parentElement;
  if (!list || list.scrollHeight <= list.clientHeight) return;
  const top = move.offsetTop - list.scrollTop;
  if (top < 0 || top + move.offsetHeight > list.clientHeight) list.scrollTop = move.offsetTop - list.clientHeight / 2;
}

/** Create the feed in `element`. `onSeek` is called with the index of the step that was clicked. */
export function createFeed(element, { onSeek, isSolvers = false }) {
  const list = html("ol", { class: "turns", onclick: seekClicked });
  let drawnWalls = null;
  let scrolledTo = null; // the first step of the turn that the feed last scrolled to
  fill(element, list);

  function seekClicked({ target }) {
    if (target.closest(".reply")) return;
    const clicked = target.closest("[data-key]");
    if (clicked && getSelection().isCollapsed) onSeek(Number(clicked.dataset.key));
  }

  return {
    /** List the turns of the level that has step `at`, and mark that step's turn and move. */
    draw({ steps }, at) {
      const { level, isBeforeTurn } = steps[at];
      const { turn } = isBeforeTurn && steps[at + 1] ? steps[at + 1] : steps[at];
      // A live level keeps its `walls` as it gains turns. Those are appended, so that the reader's place stays.
      if (level.walls !== drawnWalls) fill(list);
      const newTurns = level.turns.slice(list.children.length);
      list.append(...newTurns.map((newTurn) => turnItem(steps, newTurn, isSolvers)));
      scrollListTo(setCurrent(list, "move", at));
      const current = setCurrent(list, "turn", turn?.first);
      const first = turn?.first ?? level.first;
      if (first !== scrolledTo) element.scrollTop = current?.offsetTop ?? 0;
      drawnWalls = level.walls;
      scrolledTo = first;
    },
  };
}
