import { fill, html, setCurrent } from "./dom.js";
import { WAYS, counted, missWords, whyBlocked, whyMissed } from "./words.js";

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
  const counts = !turn.fates && [
    turn.dropped && `${counted(turn.dropped, "entry", "entries")} dropped`,
    turn.unreachable && `${turn.unreachable} unreachable`,
    turn.truncated && "Plan cut at the turn's end",
  ];
  return [
    turn.fallback && `No usable reply${why ? `: ${why}` : ""}`,
    !turn.fallback && turn.misses && `Retried: ${missWords(turn.misses[0])}`,
    ...(counts || []),
  ].filter(Boolean);
}

/** The entries as they were written. `plan` has only those that could be read. */
function entries({ plan = [], fates = plan.map(() => ["played", "", true]) }) {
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

function move(steps, turn, letter, n) {
  const { push, blocked } = steps[turn.first + n];
  const verdict = turn.fallback ? undefined : push?.verdict;
  const about = {
    class: `move${push ? " push" : ""}${blocked ? " blocked" : ""}`,
    title: blocked ? whyBlocked(steps[turn.first + n]) : verdict && `${verdict.replace("_", " ")} push`,
    "data-kind": verdict,
    "data-key": turn.first + n,
  };
  return html("span", about, letter === "." ? "·" : letter);
}

function labelled(label, content) {
  return html("div", { class: "labelled" }, html("span", { class: "label" }, label), content);
}

/** A model's own words for one request. */
function reply({ told, thinking, text }, n) {
  const part = (label, words, open) =>
    html("details", { open: open ? "" : undefined }, html("summary", {}, label), html("pre", { dir: "auto" }, words));
  return html(
    "div",
    { class: "reply" },
    told && html("p", { class: "flags" }, `We said: ${told}`),
    thinking && part("Thinking", thinking, false),
    part(n ? "Reply to the retry" : "Reply", text || "(no text)", true),
  );
}

function entry(steps, turn) {
  const [warnings, asked] = [flags(turn).join(" · "), entries(turn)];
  const moves = [...turn.executed].map((it, n) => move(steps, turn, it, n));
  return html(
    "li",
    { class: "turn", "data-key": turn.first },
    html("h2", {}, `Turn ${turn.number}`),
    turn.say && html("p", { class: "say", dir: "auto" }, turn.say),
    asked.length > 0 && labelled(turn.fallback ? "Solver" : "Asked", html("ol", { class: "plan" }, asked)),
    labelled("Played", html("p", { class: "executed" }, moves)),
    warnings && html("p", { class: "flags" }, warnings),
    turn.notes && html("p", { class: "notes" }, html("b", {}, "Notes"), html("bdi", {}, turn.notes)),
    turn.picture && html("img", { class: "picture", src: turn.picture, alt: "The picture that the player got" }),
    turn.replies?.map(reply),
  );
}

/** The feed: the turns of the level that is shown. `onSeek` is given the step that was clicked. */
export function createFeed(element, { onSeek }) {
  const turns = html("ol", { class: "turns", onclick: seekClicked });
  let shown = {};
  fill(element, turns);

  function seekClicked({ target }) {
    const clicked = !target.closest(".reply") && target.closest("[data-key]");
    if (clicked && getSelection().isCollapsed) onSeek(Number(clicked.dataset.key));
  }

  return {
    draw({ steps }, at) {
      const { level, isBeforeTurn } = steps[at];
      const { turn } = (isBeforeTurn && steps[at + 1]) || steps[at];
      // A live level keeps its `walls` as it grows. It is only added to, so the reader's place stays.
      if (level.walls !== shown.walls) fill(turns);
      turns.append(...level.turns.slice(turns.children.length).map((it) => entry(steps, it)));
      setCurrent(turns, "move", at);
      const current = setCurrent(turns, "turn", turn?.first);
      const first = turn?.first ?? level.first;
      if (first !== shown.first) element.scrollTop = current?.offsetTop ?? 0;
      shown = { walls: level.walls, first };
    },
  };
}
