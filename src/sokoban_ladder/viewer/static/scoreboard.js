import { fill, html, setCurrent } from "./dom.js";
import { icon } from "./icons.js";
import { OUTCOMES, causeWords, counted, figure, stopWords, stoppedBy } from "./words.js";

function endingWords(game, { ending, outcome }) {
  if (ending === "stopped") return `stopped by ${stoppedBy(game)}`;
  if (ending === "given_up") return "given up";
  return game.halted && outcome === "running" ? "unfinished" : OUTCOMES[outcome];
}

function outcomeWords(game, level) {
  if (!level) return game.halted ? OUTCOMES.unreached : "to come";
  const words = endingWords(game, level);
  if (level.outcome === "solved") return `${words} in ${counted(game.steps[level.last].moves, "move")}`;
  if (level.cause === "fatal_push") return `${words} · fatal push at ${game.steps[level.lostAt].tick}`;
  if (game.steps[level.lostAt]?.turn.fallback) return `${words} · no usable reply, and the fallback's fatal push at ${game.steps[level.lostAt].tick}`;
  return level.cause && level.cause !== "stopped" ? `${words} · ${causeWords(level.cause)}` : words;
}

function levelRow(game, index, onSeek) {
  const level = game.levels[index];
  const row = html(
    "button",
    { class: "level", "data-key": index, onclick: () => onSeek(level.first) },
    icon(level?.ending),
    html("b", {}, `${index + 1}. `, level?.title && [html("bdi", {}, level.title), " · "], game.tiers[index]),
    html("small", {}, outcomeWords(game, level)),
  );
  row.disabled = !level || level.last < level.first;
  return html("li", {}, row);
}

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

/** The scoreboard: each level's outcome and the score's terms. `onSeek` is given a level's first step. */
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
