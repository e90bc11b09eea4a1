// This module draws the scoreboard, which shows each level's outcome and the terms that add up to the score.

import { fill, html, setCurrent } from "./dom.js";
import { icon } from "./icons.js";
import { OUTCOMES, causeWords, counted, figure, stopWords, stoppedBy } from "./words.js";

/** Return how a level ended, in a word or two. */
function endingWords(game, { ending, outcome }) {
  if (ending === "stopped") return `stopped by ${stoppedBy(game)}`;
  if (ending === "given_up") return "given up";
  return game.halted && outcome === "running" ? "unfinished" : OUTCOMES[outcome];
}

/** Return how a level ended and why. `level` is undefined if a live game has not reached it. */
function outcomeWords(game, level) {
  if (!level) return game.halted ? OUTCOMES.unreached : "to come";
  const words = endingWords(game, level);
  if (level.outcome === "solved") return `${words} in ${counted(game.steps[level.last].moves, "move")}`;
  const fatalStep = game.steps[level.lostAt];
  if (level.cause === "fatal_push") return `${words} · fatal push at ${fatalStep.tick}`;
  if (fatalStep?.turn.fallback) return `${words} · no usable reply, and the fallback's fatal push at ${fatalStep.tick}`;
  return level.cause && level.cause !== "stopped" ? `${words} · ${causeWords(level.cause)}` : words;
}

/** Return a level's row, which is a button that seeks the level's start. */
function levelRow(game, index, onSeek) {
  const level = game.levels[index];
  const row = html(
    "button",
    { class: "level", "data-key": index, onclick: () => onSeek(level.first) },
    icon(level?.ending),
    html("b", {}, `${index + 1}. `, level?.title && [html("bdi", {}, level.title), " · "], game.tiers[index]),
    html("small", {}, outcomeWords(game, level)),
  );
  row.disabled = !level || level.last < level.first; // a level that was never reached has no steps
  return html("li", {}, row);
}

/** Return the names and points of the score's terms, as the children of a description list. */
function terms({ score, parWeight, perfectScore, live }) {
  const term = (name, points, className) => [
    html("dt", { class: className }, name),
    html("dd", { class: className }, figure(points)),
  ];
  return [
    term(`Solved weight ${score.solvedWeight} (par ${parWeight})`, score.solvedWeight * 1e6),
    term(`Crates parked ${score.boxCredit}`, score.boxCredit * 1e4),
    term("Moves saved", score.movesSaved),
    term("Score", score.total, "sum"),
    !live && term("Perfect score", perfectScore),
  ];
}

/** Create the scoreboard in `element`. `onSeek` is called with the index of a clicked level's first step. */
export function createScoreboard(element, { onSeek }) {
  return {
    show(game) {
      const ending = [stopWords(game), game.stopDetail].filter(Boolean).join(": ");
      fill(
        element,
        html("ol", { class: "levels" }, game.tiers.map((_, index) => levelRow(game, index, onSeek))),
        html("dl", { class: "terms" }, terms(game)),
        ending && html("p", { class: "ending", dir: "auto" }, ending),
      );
    },

    draw: (step) => setCurrent(element, "level", step.level.index),
  };
}
