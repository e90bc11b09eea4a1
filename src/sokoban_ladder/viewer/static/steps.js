// This module lays a presentation out as a game, which is the form that the rest of the viewer reads.
//
// A game is the presentation with a list of `steps`: one for the start of each level, and one for each tick.
// A step has:
//   at                its index in `steps`
//   level, turn       where it belongs; the start of a level has no turn
//   frames            the frames of its level or line, of which `frameIndex` is its own; `frameOf` returns that one
//   cog               the cog's cell after the move
//   numbers           the number that is drawn on each crate
//   moves, movesLeft  the moves that the level has used, and has left
//   push              the push that was made, with its verdict
//   left              the fewest pushes left; null if there is no solution, and undefined if it is not known
//   better            the best pushes from here, if the next push is not one of them
//   ending            how the level ended, on its last step
//   onLine            true if the step is in the solver's winning line and not in the episode
// A level has these indexes into `steps`: its `first` and `last` steps, `lostAt` for its fatal push, and `lineAt`
// for the step from which the winning line starts. A turn has `first`.

import { Frames, changesOf, frameOf } from "./frames.js";
import { gridOf } from "./grid.js";

const ENDINGS = { solved: "solved", deadlocked: "deadlock", outofsteps: "outofsteps" };

/** Return the game for a presentation. Throw if a frame is malformed, so that damage shows when the replay opens. */
export function layOut(presentation) {
  const timeline = { steps: [], tick: 0, turnCount: 0 };
  const levels = presentation.levels.map((data, index) => layOutLevel(data, index, presentation, timeline));
  const { steps } = timeline;
  const markers = levels.flatMap((level) => level.markers);
  return { ...presentation, live: !presentation.endRule, steps, levels, markers };
}

/** Return the level for a presentation's `data`, and add its steps, ticks and turns to `timeline`. */
function layOutLevel(data, index, { stepBudget, movesSingly }, timeline) {
  const { steps } = timeline;
  const level = { ...data, index, grid: gridOf(data), first: steps.length, markers: [], turns: [] };
  const pushes = new Map((data.pushes ?? []).map((push) => [push.tick, push]));
  const numbers = data.start.slice(1).map((_, number) => number);
  const frames = new Frames(data.start);
  let step = {
    level,
    at: level.first,
    tick: timeline.tick,
    frames,
    frameIndex: 0,
    cog: data.start[0],
    facing: "D",
    numbers,
    moves: 0,
    movesLeft: stepBudget,
    left: data.pushes ? data.optPushes : undefined,
  };
  if (data.outcome !== "unreached" || !steps.length) steps.push(step);

  for (const played of data.turns) {
    timeline.turnCount += 1;
    const turn = { ...played, number: timeline.turnCount, first: steps.length };
    if (turn.givesUp) {
      // Such a turn only waits until the level's moves are spent, so it has ticks but no steps.
      timeline.tick += turn.executed.length;
      continue;
    }
    // A person's turn is one move, so the crates keep their first numbers. Otherwise each move could change them.
    if (movesSingly) turn.numbers = numbers;
    level.turns.push(turn);
    if (turn.fallback) level.markers.push({ kind: "missed", at: steps.length });
    changesOf(turn, frameOf(step)).forEach((change, moveIndex) => {
      frames.add(change);
      const [cog] = change;
      timeline.tick += 1;
      const move = turn.executed[moveIndex];
      const push = pushes.get(timeline.tick);
      // The better pushes are shown on the step before the push that missed them.
      if (!turn.fallback && push?.better) {
        step.better = push.better;
        step.numbers = turn.numbers;
      }
      step = {
        level,
        turn,
        frames,
        frameIndex: step.frameIndex + 1,
        cog,
        push,
        at: steps.length,
        tick: timeline.tick,
        moves: step.moves + 1,
        movesLeft: step.movesLeft - 1,
        numbers: turn.numbers,
        waits: move === ".",
        blocked: move !== "." && cog === step.cog,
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
    const endedEarly = data.outcome === "outofsteps" && step.movesLeft > 0;
    const earlyEnding = data.turns.at(-1)?.givesUp ? "given_up" : "stopped";
    level.ending = endedEarly ? earlyEnding : ENDINGS[data.outcome];
    step.ending = level.ending;
    level.markers.push({ kind: level.ending, at: level.last });
  }
  return level;
}

/** Return the steps of the solver's winning line. It starts before the fatal push, or where the level was given up. */
export function winningSteps(steps, level) {
  const { moves } = level.winningLine;
  const start = steps[level.lineAt];
  const fatal = steps[level.lostAt];
  const frames = new Frames(frameOf(start));
  const changes = changesOf(level.winningLine, frameOf(start));
  for (const change of changes) frames.add(change);
  const stepAfter = (moveCount) => ({
    level,
    frames,
    frameIndex: moveCount,
    at: start.at,
    tick: start.tick,
    numbers: (fatal ?? start).numbers,
    onLine: true,
    moves: start.moves + moveCount,
    movesLeft: start.movesLeft - moveCount,
  });
  const line = [
    { ...stepAfter(0), cog: start.cog, facing: start.facing, better: fatal?.push.better },
    ...changes.map(([cog], index) => ({ ...stepAfter(index + 1), cog, facing: moves[index] })),
  ];
  line.at(-1).ending = "solved";
  return line;
}
