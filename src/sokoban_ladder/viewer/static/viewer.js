/* global byId, setCurrent, layOut, winningSteps, drawBoard, drawCard, tell, drawFeed */
/* global buildScrubber, drawPlayhead, buildScoreboard */
/* exported viewer */

const MOVE_MS = 130;
const SPEEDS = [0.5, 1, 2, 4, 8];

/** Where the playhead is, and how it moves. */
const viewer = {
  game: null,
  at: 0,
  line: null, // the winning line while it is shown: { steps, at }
  playing: false,
  speed: 1,
  loops: false,
  live: false,
  timer: 0,
  prompt: null, // lets a seated person's page put its own words and button on the card

  show(presentation) {
    this.game = layOut(presentation);
    this.live = !presentation.endRule;
    const seek = (at) => this.seek(at);
    buildScrubber(this.game, presentation.tiers, seek);
    buildScoreboard(presentation, this.game, seek);
    byId("notice").hidden = true;
    byId("viewer").hidden = false;
    this.goTo(this.at);
  },

  /** The steps being walked: the episode's, or the winning line's. */
  get track() {
    return this.line ?? { steps: this.game.steps, at: this.at };
  },

  goTo(at) {
    const { steps, at: from } = this.track;
    const to = Math.max(0, Math.min(steps.length - 1, at));
    (this.line ?? this).at = to;
    this.draw(Math.abs(to - from) <= 1);
  },

  draw(sliding) {
    const { steps } = this.game;
    const step = this.track.steps[this.track.at];
    let action = null;
    if (this.line) action = ["Back to the game", () => this.toggleLine()];
    else if (step.left === null) action = ["Play the winning line", () => this.toggleLine()];
    drawBoard(step, sliding);
    drawCard(step, ...(this.prompt?.(step) ?? [tell(step, steps), action]));
    drawPlayhead(steps[this.at], this.at);
    drawFeed(steps, this.at);
    setCurrent(byId("levels"), "level", step.level.index);
  },

  seek(at) {
    this.line = null;
    this.goTo(at);
    this.setPlaying(false);
  },

  seekTick(tick) {
    const at = this.game.steps.findIndex((step) => step.tick >= tick);
    this.seek(at < 0 ? Infinity : at);
  },

  stepBy(moves) {
    this.goTo(this.track.at + moves);
    this.setPlaying(false);
  },

  /** To the nearest of `stops` in that direction, or to the episode's end if there is none. */
  jump(stops, direction) {
    const beyond = stops.filter((at) => (at - this.at) * direction > 0);
    this.seek(direction > 0 ? Math.min(...beyond) : Math.max(...beyond));
  },

  jumpTurn(direction) {
    const turnEnds = (level) => level.turns.map((turn) => turn.first + turn.frames.length - 1);
    this.jump(this.game.levels.flatMap((level) => [level.first, ...turnEnds(level)]), direction);
  },

  jumpMarker(direction) {
    this.jump(this.game.markers.map((marker) => marker.at), direction);
  },

  toggleLine() {
    const { level } = this.game.steps[this.at];
    if (!level.winningLine) return;
    if (this.line) return this.seek(level.lostAt);
    this.at = level.lostAt - 1;
    this.line = { steps: winningSteps(this.game.steps, level), at: 0 };
    this.draw(false);
    this.setPlaying(true);
  },

  togglePlaying() {
    const { steps, at } = this.track;
    if (!this.playing && !this.live && at === steps.length - 1) this.goTo(0);
    this.setPlaying(!this.playing);
  },

  setPlaying(playing) {
    this.playing = playing;
    clearTimeout(this.timer);
    byId("play").classList.toggle("playing", playing);
    byId("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    if (playing) this.timer = setTimeout(() => this.advance(), this.dwell() / this.speed);
    else document.dispatchEvent(new Event("paused"));
  },

  /** Waits pass quickly, and the moments that matter are held. */
  dwell() {
    const step = this.track.steps[this.track.at];
    if (step.ending || step.better || step.push?.verdict === "fatal") return 9 * MOVE_MS;
    if (step.moves === 0 || step.push?.verdict === "slow") return 3 * MOVE_MS;
    return step.waits ? MOVE_MS / 5 : MOVE_MS;
  },

  advance() {
    const { steps, at } = this.track;
    const atEnd = at === steps.length - 1;
    const loops = this.loops && !this.line;
    if (!atEnd || loops) this.goTo(atEnd ? 0 : at + 1);
    this.setPlaying(!atEnd || loops || this.live);
  },

  changeSpeed(by, wrap = false) {
    const next = SPEEDS.indexOf(this.speed) + by;
    this.speed = SPEEDS[wrap ? next % SPEEDS.length : next] ?? this.speed;
    byId("speed").textContent = `${this.speed}×`;
    byId("board").style.setProperty("--slide", `${(0.85 * MOVE_MS) / this.speed}ms`);
  },
};
