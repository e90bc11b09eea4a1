// The words for the presentation's codes.

export const WAYS = { U: "up", D: "down", L: "left", R: "right" };

export const MARKERS = {
  fatal: "FATAL PUSH",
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

export const CAUSES = {
  fatal_push: "fatal push",
  stalled: "stalled on a winnable board",
  out_of_moves: "still making progress",
  no_usable_reply: "no usable reply",
  nothing_playable: "no playable entry in half its replies or more",
};

const STOPS = { turnCap: "the turn cap", wallClock: "the clock", fault: "a fault" };

export const MISSES = {
  malformed: "no plan in the reply",
  too_long: "plan past the length that is read",
  no_choices: "empty reply",
  no_content: "reply with no text",
  refusal: "refusal",
  cut_off: "cut off at the token limit",
  repetition: "stopped for repeating itself",
  tool_call: "only a tool call",
  late: "too late",
  provider_error: "provider error",
  rate_limit: "rate limit",
  spend_limit: "spend limit",
  player_gone: "player gone",
  player_fallback: "the player's own fallback",
};

export const figure = (number) => number.toLocaleString("en-US");
export const counted = (count, one, many = `${one}s`) => `${figure(count)} ${count === 1 ? one : many}`;
export const pushCount = (count) => counted(count, "push", "pushes");
export const square = (grid, cell) => `(${grid.xy(cell)})`;

/** What stopped an episode short, if anything did. The league's results call Ctrl-C a fault. */
export function stoppedBy({ endRule, stopDetail }) {
  return stopDetail?.startsWith("interrupted by the user") ? "the user" : STOPS[endRule];
}

/** Says that the episode was stopped short, or is "" if it was not. */
export function stopWords(game) {
  return stoppedBy(game) ? `The episode was stopped by ${stoppedBy(game)}` : "";
}

/** Why a turn had no usable reply, or "" if the replay does not say. */
export function whyMissed(turn) {
  if (turn.plan) return "the fallback solver, pusher, played this turn";
  return [...new Set(turn.misses ?? [])].map((miss) => MISSES[miss] ?? miss).join(", then ");
}

/** What a reader should know of the page itself. */
export function caveats(game) {
  const isOld = game.version === 1;
  return [
    game.private && "This page has the player's own words, which may reveal the prompt. Share replay.html instead.",
    (isOld || game.lacksRemarks) && "This replay does not record why an entry was dropped, or what was clamped.",
    isOld && "For the entries' fates and the stuck crates, open it with “sokoban view”.",
  ].filter(Boolean);
}
