// This module starts the page of a puzzle, which shows what the player did beside the solver's best.
// All the puzzles of a folder share this page. Each has its data in a script, which even a page on disk may load.

import { createBoard } from "./board.js";
import { fill, html, svg } from "./dom.js";
import { createFeed } from "./feed.js";
import { listenForKeys } from "./input.js";
import { createLargeBoard, isLarge } from "./large-board.js";
import { layOut } from "./steps.js";
import { createTheme } from "./theme.js";
import { whyBlocked } from "./words.js";

const SLIDE_MS = 160;
const root = document.getElementById("notice");
const SAMPLE_FOLDER = /^[a-z_]+-[0-9a-f]+(\.[0-9]+)?$/; // such as "puzzle-7" or "puzzle-7.2"

const OUTLINES = {
  player: "M0-46a46 46 0 1 0 .1 0z",
  box: "M-46-46h92v92h-92z",
  target: "M0-32 32 0 0 32-32 0z",
};

/** Return an outline on the square where an answer puts a thing. It is marked as right if `rightSquares` has it. */
function outline(kind, [x, y], rightSquares = []) {
  const isRight = rightSquares.some(([rightX, rightY]) => rightX === x && rightY === y);
  return svg("path", {
    class: `said ${kind} ${isRight ? "right" : ""}`,
    d: OUTLINES[kind],
    transform: `translate(${100 * x + 50} ${100 * y + 50})`,
  });
}

/** Create a board that is drawn whole, with an answer's outlines over it. The arguments are those of `createSide`. */
function createWholeBoard(overlay, right) {
  const element = svg("svg", { class: "board", role: "img" });
  const { draw } = createBoard(element);
  for (const [kind, squares] of Object.entries(overlay)) {
    for (const square of squares) element.append(outline(kind, square, right[kind]));
  }
  return { element, draw };
}

/**
 * Create one side of the page, which is a board with its turn below it.
 * `overlay` has the squares that an answer names for each kind of thing, and `right` has the true squares.
 */
function createSide({ title, remark, level, isStill, overlay = {}, right = {} }, onSeek) {
  const game = layOut({ levels: [level], stepBudget: 0 });
  const [laidOut] = game.levels;
  const board = isLarge(laidOut.grid) ? createLargeBoard(laidOut) : createWholeBoard(overlay, right);
  const turns = html("div");
  const feed = createFeed(turns, { onSeek });
  turns.classList.toggle("still", Boolean(isStill));
  const words = html("p", { class: "remark" }, remark);
  return {
    element: html("section", { class: "side panel" }, html("h2", {}, title), board.element, words, turns),
    lastMove: game.steps.findLastIndex((step) => !step.waits),

    /** Return what blocked a move, or "" if nothing did. */
    whyBlocked: (move) => (game.steps[move]?.blocked ? whyBlocked(game.steps[move]) : ""),

    draw(move, slideMs) {
      const at = Math.min(move, game.steps.length - 1);
      board.draw(game.steps[at], slideMs);
      feed.draw(game, at);
    },
  };
}

function puzzleHeader(puzzle, reportUrl) {
  const warning = "This page has the player's own words, which may reveal the prompt.";
  return html(
    "header",
    {},
    reportUrl && html("a", { class: "back", href: reportUrl }, "← The report"),
    html("h1", { class: "policy" }, `${puzzle.name}: `, html("bdi", {}, puzzle.policy)),
    html("p", { class: "about" }, puzzle.about),
    puzzle.private && html("p", { class: "caveats" }, warning),
  );
}

/** Show a puzzle, with a link back to `reportUrl` if one is given. */
function show(puzzle, reportUrl) {
  const sides = puzzle.sides.map((side) => createSide(side, seek));
  const lastMove = Math.max(0, ...sides.map((side) => side.lastMove));
  const slider = html("input", { type: "range", min: 0, max: lastMove, "aria-label": "Move" });
  const place = html("output");
  const playButton = html("button", { class: "primary", onclick: togglePlaying });
  let move = 0;
  let timer = 0; // not 0 while playing

  /** Show both sides after `target` moves, and go on from there if `playing`. */
  function seek(target, { playing = false } = {}) {
    const before = move;
    move = Math.max(0, Math.min(lastMove, target));
    clearTimeout(timer);
    timer = 0;
    if (playing && move < lastMove) timer = setTimeout(() => seek(move + 1, { playing }), 1.5 * SLIDE_MS);
    const slideMs = Math.abs(move - before) === 1 ? SLIDE_MS : 0;
    for (const side of sides) side.draw(move, slideMs);
    const blocked = sides[0].whyBlocked(move);
    slider.value = move;
    place.value = move ? `Move ${move} of ${lastMove}${blocked ? `: ${blocked}` : ""}` : "The start";
    playButton.textContent = timer ? "Pause" : "Play";
  }

  function togglePlaying() {
    if (timer) seek(move);
    else seek(move < lastMove ? move + 1 : 0, { playing: true });
  }

  const stepBack = () => seek(move - 1);
  const stepForward = () => seek(move + 1);
  slider.oninput = () => seek(Number(slider.value));
  const controls = [
    html("button", { onclick: stepBack }, "Back"),
    playButton,
    html("button", { onclick: stepForward }, "Next"),
    slider,
    place,
  ];

  document.title = `${puzzle.name} · ${puzzle.policy}`;
  root.replaceWith(
    html(
      "main",
      { id: "puzzle" },
      puzzleHeader(puzzle, reportUrl),
      sides.map((side) => side.element),
      lastMove > 0 && html("nav", { class: "panel" }, controls),
    ),
  );
  const keys = {
    arrowleft: stepBack,
    arrowright: stepForward,
    home: () => seek(0),
    end: () => seek(lastMove),
    " ": togglePlaying,
  };
  listenForKeys(document, new Map(Object.entries(keys)));
  const linkedTick = new URLSearchParams(location.hash.slice(1)).get("tick");
  seek(Number(linkedTick ?? puzzle.opensAt) || 0);
}

function showMissing() {
  const link = html("a", { href: "report.html" }, "The report");
  fill(root, html("p", {}, "There is no such puzzle here. ", link, " lists them."));
}

/** Load and show the puzzle whose files are in the folder `puzzles/<sampleFolder>`. */
function load(sampleFolder) {
  if (!SAMPLE_FOLDER.test(sampleFolder ?? "")) {
    showMissing();
    return;
  }
  const onload = () => (window.puzzle ? show(window.puzzle, `report.html#${sampleFolder}`) : showMissing());
  document.head.append(html("script", { src: `puzzles/${sampleFolder}/puzzle.js`, onload, onerror: showMissing }));
}

createTheme(document.documentElement);
const embedded = document.getElementById("presentation");
if (embedded) show(JSON.parse(embedded.textContent));
else load(new URLSearchParams(location.search).get("task"));
