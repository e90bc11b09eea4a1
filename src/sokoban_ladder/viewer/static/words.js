/* global svg */
/* exported WAYS, MARKERS, DEADLOCKS, CAUSES, MISSES, OUTCOMES, figure, counted, square, icon */

const WAYS = { U: "up", D: "down", L: "left", R: "right" };

const MARKERS = {
  fatal: "FATAL PUSH",
  deadlock: "DEADLOCK CREATED",
  solved: "Solved",
  outofsteps: "Out of steps",
  missed: "No usable reply",
};

const DEADLOCKS = {
  dead_square: ["Dead square", "can never reach a marked square"],
  frozen_block: ["Frozen block", "is locked in a 2 × 2 block"],
  no_push: ["No push", "is not parked, and no push is left"],
};

const OUTCOMES = {
  running: "in play",
  solved: "solved",
  deadlocked: "deadlocked",
  outofsteps: "out of steps",
  unreached: "not reached",
};

const CAUSES = {
  fatal_push: "fatal push",
  stalled: "stalled on a winnable board",
  out_of_moves: "still making progress",
  no_usable_reply: "no usable reply",
  stopped: "stopped by the clock or a fault",
};

const MISSES = {
  malformed: "no plan in the reply",
  too_long: "plan past the length that is read",
  no_choices: "empty reply",
  no_content: "reply with no text",
  refusal: "refusal",
  cut_off: "cut off at the token limit",
  late: "too late",
  provider_error: "provider error",
  rate_limit: "rate limit",
  spend_limit: "spend limit",
  player_gone: "player gone",
  player_fallback: "the player's own fallback",
};

const figure = (number) => number.toLocaleString("en-US");
const counted = (count, one, many = `${one}s`) => `${figure(count)} ${count === 1 ? one : many}`;
const square = (cell) => `(${cell % 10},${Math.floor(cell / 10)})`;

const DISC = "M10 1a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const ICONS = {
  fatal: ["M10 0l10 10-10 10L0 10z", "M10 5.5v5M10 14.2v.1"],
  deadlock: ["M1.5 1.5h17v17h-17z", "M6.5 6.5l7 7M13.5 6.5l-7 7"],
  solved: [DISC, "M6 10.5l3 3 5-6.5"],
  outofsteps: ["M3 1h14v3l-5 6 5 6v3H3v-3l5-6-5-6z", "M8 16h4"],
  missed: ["M10 1l10 18H0z", "M7.5 14h5"],
};

function icon(kind) {
  if (!ICONS[kind]) return null;
  const [shape, sign] = ICONS[kind];
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 20 20", "data-kind": kind, "aria-hidden": "true" },
    svg("path", { class: "shape", d: shape }),
    svg("path", { class: "sign", d: sign }),
  );
}
