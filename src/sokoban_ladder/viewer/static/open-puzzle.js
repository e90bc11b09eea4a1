// The page of one puzzle: what the player did, and the solver's best beside it.
// A folder's puzzles share this page. Each has its data in a script, which a page on disk may load.

import { createBoard } from "./board.js";
import { fill, html, svg } from "./dom.js";
import { createFeed } from "./feed.js";
import { hearKeys } from "./keys.js";
import { layOut } from "./steps.js";
import { createTheme } from "./theme.js";
import { whyBlocked } from "./words.js";

const SLIDE_MS = 160;
const root = document.getElementById("notice");

const OUTLINES = { player: "M0-46a46 46 0 1 0 .1 0z", box: "M-46-46h92v92h-92z", target: "M0-32 32 0 0 32-32 0z" };

/** Where an answer says that a thing is. */
function outline(kind, [x, y], right = []) {
  const isRight = right.some((it) => it[0] === x && it[1] === y);
  return svg("path", { class: `said ${kind} ${isRight ? "right" : ""}`, d: OUTLINES[kind], transform: `translate(${100 * x + 50} ${100 * y + 50})` });
}

/** One side: a board and its turn, at a move that the caller sets. */
function createSide({ title, remark, level, isStill, overlay = {}, right = {} }, onSeek) {
  const game = layOut({ levels: [level], stepBudget: 0 });
  const [picture, turns] = [svg("svg", { class: "board", role: "img" }), html("div")];
  const [board, feed] = [createBoard(picture), createFeed(turns, { onSeek })];
  picture.append(...Object.entries(overlay).flatMap(([kind, squares]) => squares.map((it) => outline(kind, it, right[kind]))));
  turns.classList.toggle("still", Boolean(isStill));
  const words = html("p", { class: "remark" }, remark);
  return {
    element: html("section", { class: "side panel" }, html("h2", {}, title), picture, words, turns),
    last: game.steps.findLastIndex((step) => !step.waits),
    whyBlocked: (move) => game.steps[move]?.blocked && whyBlocked(game.steps[move]),
    draw(move, slideMs) {
      const at = Math.min(move, game.steps.length - 1);
      board.draw(game.steps[at], slideMs);
      feed.draw(game, at);
    },
  };
}

function show(puzzle, back) {
  const sides = puzzle.sides.map((side) => createSide(side, seek));
  const last = Math.max(0, ...sides.map((side) => side.last));
  const slider = html("input", { type: "range", min: 0, max: last, "aria-label": "Move" });
  const place = html("output");
  const button = (label, onclick) => html("button", { onclick }, label);
  let [move, timer] = [0, 0];

  function seek(to, playing = false) {
    const before = move;
    move = Math.max(0, Math.min(last, to));
    clearTimeout(timer);
    timer = playing && move < last ? setTimeout(() => seek(move + 1, true), 1.5 * SLIDE_MS) : 0;
    for (const side of sides) side.draw(move, Math.abs(move - before) === 1 ? SLIDE_MS : 0);
    const blocked = sides[0].whyBlocked(move);
    [slider.value, place.value] = [move, move ? `Move ${move} of ${last}${blocked ? `: ${blocked}` : ""}` : "The start"];
    play.textContent = timer ? "Pause" : "Play";
  }
  const toggle = () => (timer ? seek(move) : seek(move < last ? move + 1 : 0, true));
  const play = html("button", { class: "primary", onclick: toggle });
  slider.oninput = () => seek(Number(slider.value));

  document.title = `${puzzle.name} · ${puzzle.policy}`;
  root.replaceWith(
    html(
      "main",
      { id: "puzzle" },
      html(
        "header",
        {},
        back && html("a", { class: "back", href: back }, "← The report"),
        html("h1", { class: "policy" }, `${puzzle.name}: `, html("bdi", {}, puzzle.policy)),
        html("p", { class: "about" }, puzzle.about),
        puzzle.private && html("p", { class: "caveats" }, "This page has the player's own words, which may reveal the prompt."),
      ),
      sides.map((side) => side.element),
      last > 0 && html("nav", { class: "panel" }, button("Back", () => seek(move - 1)), play, button("Next", () => seek(move + 1)), slider, place),
    ),
  );
  const keys = { arrowleft: () => seek(move - 1), arrowright: () => seek(move + 1), home: () => seek(0), end: () => seek(last), " ": toggle };
  hearKeys(document, new Map(Object.entries(keys)));
  seek(Number(new URLSearchParams(location.hash.slice(1)).get("tick") ?? puzzle.opensAt) || 0);
}

function load(task) {
  const fail = () => fill(root, html("p", {}, "There is no such puzzle here. ", html("a", { href: "report.html" }, "The report"), " lists them."));
  if (!/^[a-z_]+-[0-9a-f]+(\.[0-9]+)?$/.test(task ?? "")) return fail();
  const onload = () => (window.puzzle ? show(window.puzzle, `report.html#${task}`) : fail());
  return document.head.append(html("script", { src: `puzzles/${task}/puzzle.js`, onload, onerror: fail }));
}

createTheme(document.documentElement);
const embedded = document.getElementById("presentation");
if (embedded) show(JSON.parse(embedded.textContent));
else load(new URLSearchParams(location.search).get("task"));
