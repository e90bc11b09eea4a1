import { winningSteps } from "./steps.js";

const MOVE_MS = 130;
const SPEEDS = [0.5, 1, 2, 4, 8];

/** How long a piece takes over one move, at normal speed. */
export const SLIDE_MS = 0.85 * MOVE_MS;

/** How many moves' time a step is held: waits pass quickly, and the moments that matter stay. */
function dwell(step) {
  if (step.ending || (step.onLine && step.better) || step.push?.verdict === "fatal") return 9;
  if (step.moves === 0 || step.better || step.push?.verdict === "slow") return 3;
  return step.waits ? 1 / 5 : 1;
}

/** The playhead: which step of a game is shown, and how that moves. It knows nothing of the page. */
export class Playhead {
  game = null;
  playing = false;
  speed = 1;
  #main = null; // a track, { steps, at }: the episode's
  #line = null; // and the winning line's, while it is shown
  #timer = 0;
  #config;

  /** `onMove` hears how long the pieces may slide, and `onPace` that `playing` or `speed` was set. */
  constructor({ loops, onMove, onPace }) {
    this.#config = { loops, onMove, onPace };
  }

  get #track() {
    return this.#line ?? this.#main;
  }

  get step() {
    return this.#track.steps[this.#track.at];
  }

  /** Where the playhead is: the episode's `step`, and the moves into the winning `line` if that is shown. */
  get place() {
    return { step: this.#main.steps[this.#main.at], line: this.#line?.at };
  }

  /** Takes a game, or a longer copy of the same one, and keeps its place. */
  load(game) {
    this.game = game;
    this.#main = { steps: game.steps, at: this.#main?.at ?? 0 };
    this.goTo(this.#track.at);
  }

  unload() {
    this.game = this.#main = this.#line = null;
    this.setPlaying(false);
  }

  /** Moves along the track that is shown, playing or not. */
  goTo(at) {
    const track = this.#track;
    const from = track.at;
    track.at = Math.max(0, Math.min(track.steps.length - 1, at));
    this.#config.onMove(Math.abs(track.at - from) <= 1 ? SLIDE_MS / this.speed : 0);
  }

  /** Stops at a step of the episode. */
  seek(at) {
    this.#line = null;
    this.goTo(at);
    this.setPlaying(false);
  }

  /** Stops on the winning line, as `place` names it, or at the episode's step if there is no line. */
  seekLine(at, moves) {
    this.seek(at);
    this.enterLine();
    if (this.#line) this.stepBy(moves);
  }

  stepBy(moves) {
    this.goTo(this.#track.at + moves);
    this.setPlaying(false);
  }

  /** Seeks the nearest of `stops` in that direction, or the episode's end if there is none. */
  #jump(stops, direction) {
    const beyond = stops.filter((at) => (at - this.step.at) * direction > 0);
    this.seek(direction > 0 ? Math.min(...beyond) : Math.max(...beyond));
  }

  jumpTurn(direction) {
    const turnEnds = (level) => level.turns.map((turn) => turn.first + turn.frames.length - 1);
    this.#jump(this.game.levels.flatMap((level) => [level.first, ...turnEnds(level)]), direction);
  }

  jumpMarker(direction) {
    this.#jump(this.game.markers.map((marker) => marker.at), direction);
  }

  /** Plays this level's winning line, if it has one. The episode's track keeps its place. */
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
    this.setPlaying(goesOn || this.game.live);
  }

  changeSpeed(by, { wrap = false } = {}) {
    const next = SPEEDS.indexOf(this.speed) + by;
    this.speed = SPEEDS[wrap ? next % SPEEDS.length : next] ?? this.speed;
    this.#config.onPace();
  }
}
