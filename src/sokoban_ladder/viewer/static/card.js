/* global byId, html, icon, counted, square, WAYS, MARKERS, DEADLOCKS, CAUSES, MISSES */
/* exported drawCard, tell, whyMissed */

const pushWords = ([box, direction]) => `crate ${box} ${WAYS[direction]}`;
const pushesLeft = (count) => counted(count, "push", "pushes");

function whyMissed(turn) {
  if (turn.plan) return "the league's fallback solver played this turn";
  return [...new Set(turn.misses ?? [])].map((miss) => MISSES[miss] ?? miss).join(", then ");
}

function instead(push) {
  return `Best was ${push.better.map(pushWords).join(", or ")}.`;
}

function tellEnding({ level, ending, moves, push, turn }, lostTick) {
  let since = lostTick === undefined ? "" : ` The level was lost at tick ${lostTick}.`;
  if (push?.verdict === "fatal" && !turn.fallback) since = ` That push was fatal. ${instead(push)}`;
  if (ending === "deadlock") {
    const { kind, box, cell } = level.deadlock;
    const [name, why] = DEADLOCKS[kind];
    return [ending, MARKERS.deadlock, `${name}: crate ${box} at ${square(cell)} ${why}.${since}`];
  }
  if (ending === "solved") {
    const fewest = level.optMoves ? ` The fewest is ${level.optMoves}.` : "";
    return [ending, MARKERS.solved, `In ${counted(moves, "move")}.${fewest}`];
  }
  if (level.cause === "stopped") return [ending, "Stopped", "The episode ended during this level."];
  const cause = level.cause ? `Cause: ${CAUSES[level.cause]}.` : "";
  return [ending, MARKERS.outofsteps, since.trim() || cause];
}

/** What there is to say of a step: its kind, a headline and a sentence or two. */
function tell(step, steps) {
  const { level, turn, push, left } = step;
  const lostTick = steps[level.lostAt]?.tick;
  if (step.onLine) {
    const length = counted(level.winningLine.moves.length, "move");
    return ["line", "The winning line", `What the solver plays in place of tick ${lostTick}: ${length}, in the fewest pushes.`];
  }
  if (step.ending) return tellEnding(step, lostTick);
  if (turn?.fallback) {
    const why = whyMissed(turn);
    return ["missed", MARKERS.missed, why && `${why[0].toUpperCase()}${why.slice(1)}.`];
  }
  switch (push?.verdict) {
    case "fatal":
      return ["fatal", MARKERS.fatal, `After ${pushWords(push.push)}, no solution is left. ${instead(push)}`];
    case "slow":
      return ["slow", "Slow push", `After ${pushWords(push.push)}, ${pushesLeft(left)} to go. ${instead(push)}`];
    case "best":
      return ["best", "Best push", `After ${pushWords(push.push)}, ${pushesLeft(left)} to go.`];
  }
  if (left === null) return ["lost", "Already lost", `Unwinnable since tick ${lostTick}.`];
  if (left === undefined) return ["", "In play", `Solvable in ${pushesLeft(level.optPushes)} from the start.`];
  return ["", turn ? "Still winnable" : "The start", `${pushesLeft(left)} to go, at the fewest.`];
}

/** `action` is the button's label and what it does, if there is to be one. */
function drawCard(step, [kind, headline, detail], action) {
  const { level, turn } = step;
  const where = [`Level ${level.index + 1}`, turn && `turn ${turn.number}`, `tick ${step.tick}`];
  if (!step.onLine) where.push(`move ${step.moves}`);
  byId("card").dataset.kind = kind;
  byId("place").textContent = where.filter(Boolean).join(" · ");
  byId("headline").replaceChildren(icon(kind) ?? "", html("span", {}, headline));
  byId("detail").textContent = detail;
  const button = byId("card-action");
  button.hidden = !action;
  if (action) [button.textContent, button.onclick] = action;
}
