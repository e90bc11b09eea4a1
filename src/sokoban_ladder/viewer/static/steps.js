import { gridOf } from "./grid.js";

const ENDINGS = { solved: "solved", deadlocked: "deadlock", outofsteps: "outofsteps" };

/**
 * A game: the presentation with its frames strung into steps, one for each level's start and one for
 * each tick. A step's `at`, like a level's `first` and `last`, is an index into `steps`.
 * Throws if a frame is not a frame, so that damage shows when the replay opens.
 */
export function layOut(presentation) {
  const steps = [];
  const counts = { tick: 0, turn: 0 };
  const levels = presentation.levels.map((data, index) => layOutLevel(data, index, presentation, steps, counts));
  for (const { frame, level } of steps) {
    const whole = frame.length === level.start.length && frame.every(Number.isInteger);
    if (!whole) throw new TypeError("a frame is not a list of cells");
  }
  const markers = levels.flatMap((level) => level.markers);
  return { ...presentation, live: !presentation.endRule, steps, levels, markers };
}

function layOutLevel(data, index, { stepBudget, movesSingly }, steps, counts) {
  const level = { ...data, index, grid: gridOf(data), first: steps.length, markers: [], turns: [] };
  const pushes = new Map((data.pushes ?? []).map((push) => [push.tick, push]));
  const numbers = data.start.slice(1).map((_, number) => number);
  let step = { level, at: level.first, tick: counts.tick, frame: data.start, facing: "D", numbers };
  [step.moves, step.movesLeft] = [0, stepBudget];
  step.left = data.pushes ? data.optPushes : undefined; // undefined: not judged; null: unwinnable
  if (data.outcome !== "unreached" || !steps.length) steps.push(step);

  for (const played of data.turns) {
    const turn = { ...played, number: ++counts.turn, first: steps.length };
    if (turn.givesUp) {
      // Its waits only spend the level's moves, so they have ticks and no steps.
      counts.tick += turn.frames.length;
      continue;
    }
    if (movesSingly) turn.numbers = numbers; // else every move would number the crates afresh
    level.turns.push(turn);
    if (turn.fallback) level.markers.push({ kind: "missed", at: steps.length });
    turn.frames.forEach((frame, n) => {
      const [move, push] = [turn.executed[n], pushes.get(++counts.tick)];
      // The best pushes are those of the board before the push that missed them.
      if (!turn.fallback && push?.better) [step.better, step.numbers] = [push.better, turn.numbers];
      step = {
        level,
        turn,
        frame,
        push,
        before: step.frame,
        at: steps.length,
        tick: counts.tick,
        moves: step.moves + 1,
        movesLeft: step.movesLeft - 1,
        numbers: turn.numbers,
        waits: move === ".",
        blocked: move !== "." && frame[0] === step.frame[0],
        facing: move === "." ? step.facing : move,
        left: push ? push.left : step.left,
      };
      if (push?.verdict === "fatal") {
        level.lostAt = steps.length;
        level.markers.push({ kind: "fatal", at: steps.length, byFallback: turn.fallback });
      }
      steps.push(step);
    });
  }

  level.last = steps.length - 1;
  if (data.winningLine) level.lineAt = level.lostAt ? level.lostAt - 1 : level.last;
  if (ENDINGS[data.outcome]) {
    // The league's results call a level "outofsteps" also when it was given up, or the episode stopped in it.
    const unfinished = data.outcome === "outofsteps" && step.movesLeft > 0;
    const why = data.turns.at(-1)?.givesUp ? "given_up" : "stopped";
    level.ending = step.ending = unfinished ? why : ENDINGS[data.outcome];
    level.markers.push({ kind: level.ending, at: level.last });
  }
  return level;
}

/** The solver's way to win, from just before the push that lost the level, or from where it was given up. */
export function winningSteps(steps, level) {
  const { moves, frames } = level.winningLine;
  const [before, lost] = [steps[level.lineAt], steps[level.lostAt]];
  const base = { level, at: before.at, tick: before.tick, numbers: (lost ?? before).numbers, onLine: true };
  const after = (count) => ({ ...base, moves: before.moves + count, movesLeft: before.movesLeft - count });
  const line = [
    { ...after(0), frame: before.frame, facing: before.facing, better: lost?.push.better },
    ...frames.map((frame, n) => ({ ...after(n + 1), frame, facing: moves[n] })),
  ];
  line.at(-1).ending = "solved";
  return line;
}
