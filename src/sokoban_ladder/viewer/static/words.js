// The words for the presentation's codes. WORDS is common/words.json, which page.py puts first.
/* global WORDS */

export const WAYS = { U: "up", D: "down", L: "left", R: "right" };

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

export const causeWords = (cause) => WORDS.causes[cause];
export const missWords = (miss) => WORDS.misses[miss] ?? miss;

const STOPS = { turnCap: "the turn cap", wallClock: "the clock", fault: "a fault" };

export const figure = (number) => number.toLocaleString("en-US");
export const counted = (count, one, many = `${one}s`) => `${figure(count)} ${count === 1 ? one : many}`;
export const pushCount = (count) => counted(count, "push", "pushes");
export const square = (grid, cell) => `(${grid.xy(cell)})`;

/** What stopped an episode short, if anything did. The league's results call Ctrl-C a fault. */
export function stoppedBy({ endRule, interrupted }) {
  return interrupted ? "the user" : STOPS[endRule];
}

/** Says that the episode was stopped short, or is "" if it was not. */
export function stopWords(game) {
  return stoppedBy(game) ? `The episode was stopped by ${stoppedBy(game)}` : "";
}

/** Why a turn had no usable reply, or "" if the replay does not say. */
export function whyMissed(turn) {
  const why = [...new Set(turn.misses ?? [])].map(missWords).join(", then ");
  return [why, turn.plan && "the fallback solver, pusher, played this turn"].filter(Boolean).join("; ");
}

/** What a reader should know of the page itself. */
export function caveats(game) {
  const isOld = game.version === 1;
  return [
    game.private &&
      "This page has the player's own words, which may reveal the prompt. Do not share it; the page in the run's folder has only the plans.",
    (isOld || game.lacksRemarks) && "This replay does not record why an entry was dropped, or what was clamped.",
    isOld && "For the entries' fates and the stuck crates, open it with “sokoban view”.",
  ].filter(Boolean);
}

/** What was in the way of a step's move. */
export function whyBlocked({ level: { grid, walls }, frame: [cog, ...crates], facing }) {
  const gap = grid.gaps[facing];
  if (!crates.includes(cog + gap)) return `blocked by the wall at ${square(grid, cog + gap)}`;
  return `blocked, as the crate at ${square(grid, cog + gap)} has ${walls.includes(cog + 2 * gap) ? "a wall" : "a crate"} behind it`;
}
