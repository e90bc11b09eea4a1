// This module holds the playhead, which decides which step of a game is shown and when to move on.

import { winningSteps } from "./steps.js";

const MOVE_MS = 130;
const SPEEDS = [0.5, 1, 2, 4, 8];

/** A piece slides for this many milliseconds in one move, at normal speed. */
export const SLIDE_MS = 0.85 * MOVE_MS;

/** Return how long a step stays on screen, as a multiple of one move. Waits pass quickly, and key moments stay. */
function dwell(step) {
  if (step.ending || (step.onLine && step.better) || step.push?.verdict === "fatal") return 9;
  if (step.moves === 0 || step.better || step.push?.verdict === "slow") return 3;
  return step.waits ? 1 / 5 : 1;
}

/**
 * A playhead is a position in a game, which can play, pause and seek. It knows nothing of the page.
 * It moves along a track, which is a list of `steps` and an index `at`. The episode is one track, and the solver's
 * winning line is another.
 */
export class Playhead {
  game = null;
  playing = false;
  speed = 1;
  #main = null; // the episode's track
  #line = null; // the winning line's track, while it is shown
  #timer = 0;
  #config;

  /** Create a playhead. It calls `onMove` with how long the pieces may slide, and `onPace` when its pace is set. */
  constructor({ loops, onMove, onPace }) {
    this.#config = { loops, onMove, onPace };
  }

  get #track() {
    return this.#line ?? this.#main;
  }

  /** Return the step that is shown. */
  get step() {
    return this.#track.steps[this.#track.at];
  }

  /** Return the episode's `step`, and the number of moves into the winning `line` if that is shown. */
  get place() {
    return { step: this.#main.steps[this.#main.at], line: this.#line?.at };
  }

  /** Load a game, or a longer copy of the same game, and keep the current place. */
  load(game) {
    this.game = game;
    this.#main = { steps: game.steps, at: this.#main?.at ?? 0 };
    this.goTo(this.#track.at);
  }

  unload() {
    this.game = null;
    this.#main = null;
    this.#line = null;
    this.setPlaying(false);
  }

  /** Go to step `at` of the track that is shown, without pausing. */
  goTo(at) {
    const track = this.#track;
    const from = track.at;
    track.at = Math.max(0, Math.min(track.steps.length - 1, at));
    this.#config.onMove(Math.abs(track.at - from) <= 1 ? SLIDE_MS / this.speed : 0);
  }

  /** Pause at step `at` of the episode. */
  seek(at) {
    this.#line = null;
    this.goTo(at);
    this.setPlaying(false);
  }

  /** Pause `moves` moves into the winning line of step `at`'s level, or at that step if the level has no line. */
  seekLine(at, moves) {
    this.seek(at);
    this.enterLine();
    if (this.#line) this.stepBy(moves);
  }

  /** Pause this many steps further on, or further back if the number is negative. */
  stepBy(moves) {
    this.goTo(this.#track.at + moves);
    this.setPlaying(false);
  }

  /** Seek the nearest of `stops` in a direction (1 or -1), or that end of the episode if there is none. */
  #jump(stops, direction) {
    const beyond = stops.filter((at) => (at - this.step.at) * direction > 0);
    this.seek(direction > 0 ? Math.min(...beyond) : Math.max(...beyond));
  }

  /** Seek the next end of a turn or start of a level, in a direction (1 or -1). */
  jumpTurn(direction) {
    const turnEnds = (level) => level.turns.map((turn) => turn.first + turn.executed.length - 1);
    this.#jump(this.game.levels.flatMap((level) => [level.first, ...turnEnds(level)]), direction);
  }

  jumpMarker(direction) {
    this.#jump(this.game.markers.map((marker) => marker.at), direction);
  }

  /** Play this level's winning line, if it has one. The episode's track keeps its place. */
  enterLine() {
    const { level } = this.step;
    if (!level.winningLine) return;
    this.#line = { steps: winningSteps(this.game.steps, level), at: 0 };
    this.#config.onMove(0);
    this.setPlaying(true);
  }

  leaveLine() {
    if (this.#line) this.seek(this.#main.at);
  }

  toggleLine() {
    if (this.#line) this.leaveLine();
    else this.enterLine();
  }

  get #atEnd() {
    return this.#track.at === this.#track.steps.length - 1;
  }

  togglePlaying() {
    if (!this.playing && !this.game.live && this.#atEnd) this.goTo(0);
    this.setPlaying(!this.playing);
  }

  setPlaying(playing) {
    this.playing = playing;
    clearTimeout(this.#timer);
    if (playing) this.#timer = setTimeout(() => this.#advance(), (dwell(this.step) * MOVE_MS) / this.speed);
    this.#config.onPace();
  }

  #advance() {
    const atEnd = this.#atEnd;
    const goesOn = !atEnd || (this.#config.loops && !this.#line);
    if (goesOn) this.goTo(atEnd ? 0 : this.#track.at + 1);
    this.setPlaying(goesOn || this.game.live); // a live game keeps playing while it waits for more steps
  }

  /** Go `by` places along the list of speeds. If `wrap` is set, the slowest speed follows the fastest. */
  changeSpeed(by, { wrap = false } = {}) {
    const next = SPEEDS.indexOf(this.speed) + by;
    this.speed = SPEEDS[wrap ? next % SPEEDS.length : next] ?? this.speed;
    this.#config.onPace();
  }
}
