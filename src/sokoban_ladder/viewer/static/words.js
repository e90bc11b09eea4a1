// This module puts the presentation's codes into words. WORDS is common/words.json, which page.py adds to the script.
/* global WORDS */

export const DIRECTIONS = { U: "up", D: "down", L: "left", R: "right" };

export const MARKERS = {
  fatal: "FATAL PUSH",
  fallback_fatal: "The fallback's fatal push",
  deadlock: "DEADLOCK CREATED",
  solved: "Solved",
  outofsteps: "Out of steps",
  stopped: "Stopped",
  given_up: "Given up",
  missed: "No usable reply",
};

/** Each kind of deadlock has a name, and words that say what is wrong with the crate. */
export const DEADLOCKS = {
  dead_square: ["Dead square", "can never reach a marked square"],
  frozen_block: ["Frozen block", "is locked in a 2 × 2 block"],
  no_push: ["No push", "is not parked, and no push is left"],
};

export const OUTCOMES = {
  running: "in play",
  solved: "solved",
  deadlocked: "deadlocked",
  outofsteps: "out of steps",
  unreached: "not reached",
};

/** Return the words for the cause of a lost level. */
export const causeWords = (cause) => WORDS.causes[cause];

/** Return the words for the reason that a reply could not be used. */
export const missWords = (miss) => WORDS.misses[miss] ?? miss;

const STOPS = { turnCap: "the turn cap", wallClock: "the clock", fault: "a fault" };

/** Return a number with commas between its thousands. */
export const figure = (number) => number.toLocaleString("en-US");

/** Return a count with its noun, such as "1 move" or "2 moves". */
export const counted = (count, one, many = `${one}s`) => `${figure(count)} ${count === 1 ? one : many}`;
export const pushCount = (count) => counted(count, "push", "pushes");

/** Return a cell's coordinates as text, such as "(3,4)". */
export const squareWords = (grid, cell) => `(${grid.xy(cell)})`;

/** Return what stopped an episode early, or undefined if nothing did. The league's results call Ctrl-C a fault. */
export function stoppedBy({ endRule, interrupted }) {
  return interrupted ? "the user" : STOPS[endRule];
}

/** Return words that say what stopped the episode early, or "" if nothing did. */
export function stopWords(game) {
  return stoppedBy(game) ? `The episode was stopped by ${stoppedBy(game)}` : "";
}

/** Return why a turn had no usable reply, or "" if the replay does not say. */
export function whyMissed(turn) {
  const causes = [...new Set(turn.misses ?? [])].map(missWords).join(", then ");
  const fallback = turn.plan ? "the fallback solver, pusher, played this turn" : "";
  return [causes, fallback].filter(Boolean).join("; ");
}

/** Return the sentences that warn a reader of what this page reveals, or of what its replay lacks. */
export function caveats(game) {
  const isOld = game.version === 1;
  const sentences = [];
  if (game.private) {
    sentences.push(
      "This page has the player's own words, which may reveal the prompt.",
      "Do not share it; the page in the run's folder has only the plans.",
    );
  }
  if (isOld || game.lacksRemarks) {
    sentences.push("This replay does not record why an entry was dropped, or what was clamped.");
  }
  if (isOld) sentences.push("For the entries' fates and the stuck crates, open it with “sokoban view”.");
  return sentences;
}

/** Return words that say what blocked a step's move. */
export function whyBlocked({ level: { grid }, cog, facing }) {
  const ahead = cog + grid.offsets[facing];
  const beyond = ahead + grid.offsets[facing];
  if (grid.isWall(ahead)) return `blocked by the wall at ${squareWords(grid, ahead)}`;
  const obstacle = grid.isWall(beyond) ? "a wall" : "a crate";
  return `blocked, as the crate at ${squareWords(grid, ahead)} has ${obstacle} behind it`;
}
