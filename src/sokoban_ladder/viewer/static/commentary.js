import { CAUSES, DEADLOCKS, MARKERS, STOPS, WAYS, counted, pushCount, square, stopWords, whyMissed } from "./words.js";

const remark = (kind, headline, ...sentences) => ({ kind, headline, detail: sentences.filter(Boolean).join(" ") });
const pushWords = ([crate, direction]) => `crate ${crate} ${WAYS[direction]}`;
const instead = (push) => `Best was ${push.better.map(pushWords).join(", or ")}.`;
const lostTick = (game, level) => game.steps[level.lostAt]?.tick;

function howLost(game, { level, push, turn }) {
  if (push?.verdict === "fatal" && !turn.fallback) return `That push was fatal. ${instead(push)}`;
  return level.lostAt && `The level was lost at tick ${lostTick(game, level)}.`;
}

function onEnding(game, step) {
  const { level, ending, moves } = step;
  if (ending === "deadlock") {
    const { kind, box, cell } = level.deadlock;
    const [name, why] = DEADLOCKS[kind];
    const what = `${name}: crate ${box} at ${square(level.grid, cell)} ${why}.`;
    return remark(ending, MARKERS.deadlock, what, howLost(game, step));
  }
  if (ending === "solved") {
    const fewest = level.optMoves && `The fewest is ${level.optMoves}.`;
    return remark(ending, MARKERS.solved, `In ${counted(moves, "move")}.`, fewest);
  }
  if (ending === "stopped") {
    const what = "The episode ended during this level.";
    return remark(ending, `Stopped by ${STOPS[game.endRule]}`, what, howLost(game, step));
  }
  const cause = level.cause && `Cause: ${CAUSES[level.cause]}.`;
  return remark(ending, MARKERS.outofsteps, howLost(game, step) || cause);
}

function onLine(game, { level }) {
  const length = counted(level.winningLine.moves.length, "move");
  const what = `What the solver plays in place of tick ${lostTick(game, level)}: ${length}, in the fewest pushes.`;
  return remark("line", "The winning line", what);
}

function onMiss(turn) {
  const why = whyMissed(turn);
  return remark("missed", MARKERS.missed, why && `${why[0].toUpperCase()}${why.slice(1)}.`);
}

function onPush({ push, left }) {
  const after = `After ${pushWords(push.push)},`;
  if (push.verdict === "fatal") return remark("fatal", MARKERS.fatal, after, "no solution is left.", instead(push));
  const toGo = `${pushCount(left)} to go.`;
  if (push.verdict === "slow") return remark("slow", "Slow push", after, toGo, instead(push));
  return remark("best", "Best push", after, toGo);
}

function onWalk(game, { level, turn, left }) {
  if (left === null) return remark("lost", "Already lost", `Unwinnable since tick ${lostTick(game, level)}.`);
  if (left === undefined) return remark("", "In play", `Solvable in ${pushCount(level.optPushes)} from the start.`);
  return remark("", turn ? "Still winnable" : "The start", `${pushCount(left)} to go, at the fewest.`);
}

function onStep(game, step) {
  if (step.onLine) return onLine(game, step);
  if (step.ending) return onEnding(game, step);
  if (step.turn?.fallback) return onMiss(step.turn);
  if (step.push && step.push.verdict !== "already_lost") return onPush(step);
  return onWalk(game, step);
}

/** What there is to say of a step: its `kind`, a `headline`, and a sentence or two of `detail`. */
export function commentOn(game, step) {
  const { kind, headline, detail } = onStep(game, step);
  const stop = step === game.steps.at(-1) && kind !== "stopped" && stopWords(game);
  return remark(kind, headline, detail, stop && `${stop}.`);
}
