// This module draws one side of a puzzle's page: a board, what went wrong on it, and the moves that were played.

import { createBoard } from "./board.js";
import { html, svg } from "./dom.js";
import { createFeed } from "./feed.js";
import { createLargeBoard, isLarge } from "./large-board.js";
import { layOut } from "./steps.js";
import { DEADLOCKS, squareWords, whyBlocked } from "./words.js";

const OUTLINES = {
  player: "M0-46a46 46 0 1 0 .1 0z",
  box: "M-46-46h92v92h-92z",
  target: "M0-32 32 0 0 32-32 0z",
  missed: "M-40-40 40 40M40-40-40 40",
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

/** Return what is wrong with the crate that ends a level in a deadlock. */
function deadlockWords({ grid, deadlock }) {
  const [, predicament] = DEADLOCKS[deadlock.kind];
  return `the crate at ${squareWords(grid, deadlock.cell)} ${predicament}`;
}

/** Return what went wrong in a step's move, or "" if nothing did. */
function faultOf(step) {
  if (step.blocked) return whyBlocked(step);
  if (step.push?.verdict === "fatal") return "this push loses the level";
  return step.ending === "deadlock" ? `a deadlock, as ${deadlockWords(step.level)}` : "";
}

/** Return sentences on a fatal push and a deadlock that come after the first fault, which `remark` describes. */
function laterFaults(level, firstFault, remark) {
  const sentences = [];
  const deadlockAt = level.ending === "deadlock" ? level.last : 0;
  const why = level.pushes?.find((push) => push.verdict === "fatal")?.why;
  if (level.lostAt > firstFault && level.lostAt !== deadlockAt && !remark.includes(why)) {
    sentences.push(`Later, move ${level.lostAt} loses the level${why ? `: ${why}` : ""}.`);
  }
  if (deadlockAt > firstFault) {
    sentences.push(`Later, move ${deadlockAt} ends the play in a deadlock: ${deadlockWords(level)}.`);
  }
  return sentences;
}

/**
 * Create one side of the page. `opensAt` is the move of its first fault, or 0. Earlier releases did not store it.
 * `overlay` has the squares that an answer names for each kind of thing, and `right` has the true squares.
 * `isSolvers` says that the side shows the solver's moves, and not the player's.
 */
export function createSide({ title, remark = "", level, opensAt, isStill, overlay = {}, right = {} }, onSeek, isSolvers) {
  const game = layOut({ levels: [level], stepBudget: 0 });
  const { steps } = game;
  const [laidOut] = game.levels;
  const lastMove = steps.findLastIndex((step) => !step.waits);
  const firstFault = opensAt ?? Math.max(0, steps.findIndex(faultOf));
  const board = isLarge(laidOut.grid) ? createLargeBoard(laidOut) : createWholeBoard(overlay, right);
  const turns = html("div", { class: isStill ? "still" : undefined });
  const feed = createFeed(turns, { onSeek, isSolvers });
  const sentences = [remark, ...laterFaults(laidOut, firstFault, remark)];
  const words = html("p", { class: "remark" }, sentences.filter(Boolean).join("\n"));
  return {
    element: html("section", { class: "side panel" }, html("h2", {}, title), board.element, words, turns),
    title,
    grid: laidOut.grid,
    lastMove,
    firstFault,

    /** Return what went wrong in a move, or "" if nothing did. */
    faultAt: (move) => faultOf(steps[move]),

    draw(move, slideMs) {
      const at = Math.min(move, steps.length - 1);
      board.draw(steps[at], slideMs);
      feed.draw(game, at);
    },
  };
}
