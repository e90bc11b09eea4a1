// This module puts the verdict on a step into words. steps.js describes a game, a level and a step.

import { frameBefore, frameOf } from "./frames.js";
import {
  DEADLOCKS,
  DIRECTIONS,
  MARKERS,
  causeWords,
  counted,
  pushCount,
  squareWords,
  stopWords,
  stoppedBy,
  whyMissed,
} from "./words.js";

/** Return the number that is drawn, at this step, on the crate that `frame` has on `cell`. */
const crateNumber = (step, frame, cell) => step.numbers[frame.indexOf(cell, 1) - 1];

/** Return a push from the board before this step in words, such as "crate 2 left". */
function pushWords(step, [, direction, cell]) {
  return `crate ${crateNumber(step, frameBefore(step), cell)} ${DIRECTIONS[direction]}`;
}

/** Return a sentence that names the pushes that were better than this step's. */
const betterPushWords = (step) => `Best was ${step.push.better.map((push) => pushWords(step, push)).join(", or ")}.`;

/** Return a colon and the reason why a push left no solution, or "" if no reason is known. */
const reasonSuffix = (push) => (push.why ? `: ${push.why}` : "");

/** Return the tick of the push that lost a level. */
const lostTick = (game, level) => game.steps[level.lostAt]?.tick;

/** Return a comment for the card. Its `detail` joins the sentences, and leaves out any that is falsy. */
function comment(kind, headline, ...sentences) {
  return { kind, headline, detail: sentences.flat().filter(Boolean).join(" ") };
}

/**
 * Return whether the moves left at a solvable step are "enough", "too few" or "unknown".
 * A fourth answer, "too few for the line", means that the solver's winning line starts here and does not fit.
 * That proves nothing, since another line may take fewer moves.
 */
function judgeMovesLeft({ steps, stepBudget }, step) {
  const { level } = step;
  // `outOfTime` is the tick from which too few moves were left, or null if there was none. Old replays lack it.
  if (level.outOfTime !== undefined) return step.tick >= (level.outOfTime ?? Infinity) ? "too few" : "enough";
  if (step.left > step.movesLeft || level.optMoves > stepBudget) return "too few";
  if (level.outcome === "solved" || step.moves === 0) return "enough";
  if (!level.winningLine) return "unknown";
  const lineStart = steps[level.lineAt];
  if (level.winningLine.moves.length <= lineStart.movesLeft) return "enough";
  return step === lineStart ? "too few for the line" : "unknown";
}

/** Return a sentence that says that too few moves are left at a step, or "" if that is not known. */
function shortfall(game, step) {
  const left = `${counted(step.movesLeft, "move")} left`;
  switch (judgeMovesLeft(game, step)) {
    case "too few":
      return `${left}: too few to solve it.`;
    case "too few for the line":
      return `${left}: too few for the solver's line of ${step.level.winningLine.moves.length}.`;
    default:
      return "";
  }
}

/** Return a sentence that says that the moves had run short before the level's fatal push, or "" if they had not. */
function shortfallBeforeLoss(game, level) {
  const sentence = shortfall(game, game.steps[level.lostAt - 1]);
  return sentence ? `Just before that push, ${sentence}` : "";
}

/** Return the sentences that say how a step's level was lost, or null if it has no fatal push. */
function howLost(game, step) {
  const { level, push } = step;
  if (!level.lostAt) return null;
  const byFallback = game.steps[level.lostAt].turn.fallback;
  let sentence;
  if (push?.verdict === "fatal") {
    // The comment on a dead square has already given the reason.
    const isExplained = step.ending && level.deadlock?.kind === "dead_square";
    const reason = isExplained ? "" : reasonSuffix(push);
    sentence = `${byFallback ? "The fallback's" : "That"} push was fatal${reason}. ${betterPushWords(step)}`;
  } else {
    const since = `${byFallback ? "the fallback's push at " : ""}tick ${lostTick(game, level)}`;
    sentence = `The level has had no solution since ${since}.`;
  }
  return [sentence, shortfallBeforeLoss(game, level)];
}

/** Return the sentences that say whether a level could still be won when it was given up, or null if unknown. */
function chanceWhenGivenUp(game, step) {
  const { lostAt, winningLine, outOfTime } = step.level;
  if (lostAt) return howLost(game, step);
  if (winningLine) return `It could still have been won, in ${counted(winningLine.moves.length, "move")}.`;
  return Number.isInteger(outOfTime) ? "Too few moves were left to solve it." : null;
}

/** Return the comment on the step that ends a level. */
function commentOnEnding(game, step) {
  const { level, ending, moves } = step;
  if (ending === "deadlock") {
    const { kind, cell } = level.deadlock;
    const [name, predicament] = DEADLOCKS[kind];
    const crate = `crate ${crateNumber(step, frameOf(step), cell)} at ${squareWords(level.grid, cell)}`;
    return comment(ending, MARKERS.deadlock, `${name}: ${crate} ${predicament}.`, howLost(game, step));
  }
  if (ending === "solved") {
    const fewest = level.optMoves ? `The fewest is ${level.optMoves}.` : "";
    return comment(ending, MARKERS.solved, `In ${counted(moves, "move")}.`, fewest);
  }
  if (ending === "given_up") {
    return comment(ending, MARKERS.given_up, `After ${counted(moves, "move")}.`, chanceWhenGivenUp(game, step));
  }
  if (ending === "stopped") {
    const headline = `Stopped by ${stoppedBy(game)}`;
    return comment(ending, headline, "The episode ended during this level.", howLost(game, step));
  }
  const cause = level.cause ? `Cause: ${causeWords(level.cause)}.` : "";
  return comment(ending, MARKERS.outofsteps, howLost(game, step) ?? cause);
}

/** Return the comment on a step of the solver's winning line. */
function commentOnLine(game, { level, ending }) {
  const { length } = level.winningLine.moves;
  const { movesLeft } = game.steps[level.lineAt];
  const size = `${counted(length, "move")}, ${level.winningLine.inFewestMoves ? "the fewest" : "in the fewest pushes"}`;
  const replaced = level.lostAt ? `tick ${lostTick(game, level)}` : "giving up";
  const summary = `What the solver plays in place of ${replaced}: ${size}.`;
  const overrun = length > movesLeft ? `The game had only ${counted(movesLeft, "move")} left.` : "";
  if (!ending) return comment("line", "The winning line", summary, overrun);
  if (overrun) return comment("short", "Solved, but too late", summary, overrun);
  return comment(ending, MARKERS.solved, summary);
}

/** Return the comment on a step of a turn that had no usable reply. */
function commentOnMiss(game, step) {
  const cause = whyMissed(step.turn);
  if (step.push?.verdict === "fatal") {
    return comment("fatal", MARKERS.fallback_fatal, howLost(game, step), `No usable reply: ${cause}.`);
  }
  return comment("missed", MARKERS.missed, cause ? `${cause[0].toUpperCase()}${cause.slice(1)}.` : "");
}

/** Return the comment on a push that was made while the level had a solution. */
function commentOnPush(game, step) {
  const { level, push, left } = step;
  const after = `After ${pushWords(step, push.push)},`;
  if (push.verdict === "fatal") {
    const loss = `no solution is left${reasonSuffix(push)}.`;
    return comment("fatal", MARKERS.fatal, after, loss, betterPushWords(step), shortfallBeforeLoss(game, level));
  }
  const toGo = `${pushCount(left)} to go.`;
  const tooFewMoves = shortfall(game, step);
  if (push.verdict === "slow") return comment("slow", "Slow push", after, toGo, betterPushWords(step), tooFewMoves);
  return comment("best", "Best push", after, toGo, tooFewMoves);
}

/** Return the comment on any other step, which says whether the level can still be won. */
function commentOnPosition(game, step) {
  const { level, turn, left } = step;
  if (left === null) return comment("lost", "Already lost", howLost(game, step));
  if (left === undefined) {
    const headline = game.halted ? "Unfinished" : "In play";
    return comment("", headline, `Solvable in ${pushCount(level.optPushes)} from the start.`);
  }
  const toGo = `${pushCount(left)} to go, at the fewest.`;
  const tooFewMoves = shortfall(game, step);
  const judgement = judgeMovesLeft(game, step);
  if (judgement === "too few") return comment("short", "Too few moves left", toGo, tooFewMoves);
  if (tooFewMoves) return comment("short", "Too few moves for the winning line", toGo, tooFewMoves);
  if (!turn) return comment("", "The start", toGo);
  if (judgement === "enough") return comment("", "Still winnable", toGo);
  return comment("", "No fatal push so far", toGo, `The ${counted(step.movesLeft, "move")} left may not be enough.`);
}

function mainComment(game, step) {
  if (step.onLine) return commentOnLine(game, step);
  if (step.ending) return commentOnEnding(game, step);
  if (step.turn?.fallback) return commentOnMiss(game, step);
  if (step.push && step.push.verdict !== "already_lost") return commentOnPush(game, step);
  return commentOnPosition(game, step);
}

/** Return the comment on a step: a `kind` that picks its icon and colour, a `headline`, and sentences of `detail`. */
export function commentOn(game, step) {
  const { kind, headline, detail } = mainComment(game, step);
  const sentences = [detail];
  if (step.better) sentences.push("Arrows show the best pushes from here.");
  if (step === game.steps.at(-1) && kind !== "stopped" && stopWords(game)) sentences.push(`${stopWords(game)}.`);
  return comment(kind, headline, sentences);
}
