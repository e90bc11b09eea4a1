import { prospects } from "./prospects.js";
import { DEADLOCKS, MARKERS, WAYS, causeWords, counted, pushCount, square, stopWords, stoppedBy, whyMissed } from "./words.js";

// A crate is named by the number that is drawn on it at that step.
const numberAt = (step, frame, cell) => step.numbers[frame.indexOf(cell, 1) - 1];
const pushWords = (step, [, direction, cell]) => `crate ${numberAt(step, step.before, cell)} ${WAYS[direction]}`;
const instead = (step) => `Best was ${step.push.better.map((it) => pushWords(step, it)).join(", or ")}.`;
const why = (push) => (push.why ? `: ${push.why}` : "");
const lostTick = (game, level) => game.steps[level.lostAt]?.tick;

function remark(kind, headline, ...sentences) {
  return { kind, headline, detail: sentences.flat().filter(Boolean).join(" ") };
}

/** Says that the moves left at a step are too few, or is "" if they are not known to be. */
function shortfall(game, step) {
  const left = `${counted(step.movesLeft, "move")} left`;
  switch (prospects(game, step)) {
    case "too few":
      return `${left}: too few to solve it`;
    case "too few for the line":
      return `${left}: too few for the solver's line of ${step.level.winningLine.moves.length}`;
    default:
      return "";
  }
}

/** A fatal push is not the whole story if the moves had run short before it. */
function shortBefore(game, level) {
  const words = shortfall(game, game.steps[level.lostAt - 1]);
  return words && `Just before that push, ${words}.`;
}

function howLost(game, step) {
  const { level, push } = step;
  if (!level.lostAt) return null;
  const [here, byFallback] = [push?.verdict === "fatal", game.steps[level.lostAt].turn.fallback];
  const earlier = `The level has had no solution since ${byFallback ? "the fallback's push at " : ""}tick ${lostTick(game, level)}.`;
  return [here ? `${byFallback ? "The fallback's" : "That"} push was fatal${step.ending && level.deadlock?.kind === "dead_square" ? "" : why(push)}. ${instead(step)}` : earlier, shortBefore(game, level)];
}

function onEnding(game, step) {
  const { level, ending, moves } = step;
  if (ending === "deadlock") {
    const { kind, cell } = level.deadlock;
    const [name, how] = DEADLOCKS[kind];
    const what = `${name}: crate ${numberAt(step, step.frame, cell)} at ${square(level.grid, cell)} ${how}.`;
    return remark(ending, MARKERS.deadlock, what, howLost(game, step));
  }
  if (ending === "solved") {
    const fewest = level.optMoves && `The fewest is ${level.optMoves}.`;
    return remark(ending, MARKERS.solved, `In ${counted(moves, "move")}.`, fewest);
  }
  if (ending === "given_up") {
    const chance = level.winningLine && `It could still have been won, in ${counted(level.winningLine.moves.length, "move")}.`;
    const tooLate = Number.isInteger(level.outOfTime) && "Too few moves were left to solve it.";
    return remark(ending, MARKERS.given_up, `After ${counted(moves, "move")}.`, howLost(game, step) || chance || tooLate);
  }
  if (ending === "stopped") {
    const what = "The episode ended during this level.";
    return remark(ending, `Stopped by ${stoppedBy(game)}`, what, howLost(game, step));
  }
  const cause = level.cause && `Cause: ${causeWords(level.cause)}.`;
  return remark(ending, MARKERS.outofsteps, howLost(game, step) || cause);
}

function onLine(game, { level, ending }) {
  const { length } = level.winningLine.moves;
  const { movesLeft } = game.steps[level.lineAt];
  const size = `${counted(length, "move")}, ${level.winningLine.inFewestMoves ? "the fewest" : "in the fewest pushes"}`;
  const what = `What the solver plays in place of ${level.lostAt ? `tick ${lostTick(game, level)}` : "giving up"}: ${size}.`;
  const overrun = length > movesLeft && `The game had only ${counted(movesLeft, "move")} left.`;
  if (!ending) return remark("line", "The winning line", what, overrun);
  return overrun ? remark("short", "Solved, but too late", what, overrun) : remark(ending, MARKERS.solved, what);
}

function onMiss(game, step) {
  const cause = whyMissed(step.turn);
  if (step.push?.verdict === "fatal") return remark("fatal", MARKERS.fallback_fatal, howLost(game, step), `No usable reply: ${cause}.`);
  return remark("missed", MARKERS.missed, cause && `${cause[0].toUpperCase()}${cause.slice(1)}.`);
}

function onPush(game, step) {
  const { level, push, left } = step;
  const after = `After ${pushWords(step, push.push)},`;
  if (push.verdict === "fatal") {
    return remark("fatal", MARKERS.fatal, after, `no solution is left${why(push)}.`, instead(step), shortBefore(game, level));
  }
  const [toGo, short] = [`${pushCount(left)} to go.`, shortfall(game, step)];
  if (push.verdict === "slow") return remark("slow", "Slow push", after, toGo, instead(step), short && `${short}.`);
  return remark("best", "Best push", after, toGo, short && `${short}.`);
}

function onWalk(game, step) {
  const { level, turn, left } = step;
  if (left === null) return remark("lost", "Already lost", howLost(game, step));
  if (left === undefined) {
    return remark("", game.halted ? "Unfinished" : "In play", `Solvable in ${pushCount(level.optPushes)} from the start.`);
  }
  const [toGo, short] = [`${pushCount(left)} to go, at the fewest.`, shortfall(game, step)];
  const known = prospects(game, step);
  if (known === "too few") return remark("short", "Too few moves left", toGo, `${short}.`);
  if (short) return remark("short", "Too few moves for the winning line", toGo, `${short}.`);
  if (!turn) return remark("", "The start", toGo);
  if (known === "enough") return remark("", "Still winnable", toGo);
  return remark("", "No fatal push so far", toGo, `The ${counted(step.movesLeft, "move")} left may not be enough.`);
}

function onStep(game, step) {
  if (step.onLine) return onLine(game, step);
  if (step.ending) return onEnding(game, step);
  if (step.turn?.fallback) return onMiss(game, step);
  if (step.push && step.push.verdict !== "already_lost") return onPush(game, step);
  return onWalk(game, step);
}

/** What there is to say of a step: its `kind`, a `headline`, and a sentence or two of `detail`. */
export function commentOn(game, step) {
  const { kind, headline, detail } = onStep(game, step);
  const stop = step === game.steps.at(-1) && kind !== "stopped" && stopWords(game);
  const arrows = step.better && "Arrows show the best pushes from here.";
  return remark(kind, headline, detail, arrows, stop && `${stop}.`);
}
