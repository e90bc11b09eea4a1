const SEND_MARGIN_MS = 700;
const MAX_PLAN = 20;
const MAX_TYPE_AHEAD = 8;
const STALE_MS = 1000; // keys that were typed into so long a silence were not meant for what follows it
const DOUBLE_PRESS_MS = 800;
const OFFSETS = { U: [0, -1], D: [0, 1], L: [-1, 0], R: [1, 0] };

/** Whether an observation shows a wall that way, or a crate that it lists no such push for. */
function isBlocked({ board, player, boxes, pushes_available: pushes }, direction) {
  const [x, y] = [player.x + OFFSETS[direction][0], player.y + OFFSETS[direction][1]];
  const crate = boxes.find((it) => it.x === x && it.y === y);
  return crate ? !pushes.some(({ box, dir }) => box === crate.i && dir === direction) : board[y][x] === "#";
}

/** A person's turns: the moves that are typed, and when they go to the server as an answer. */
export class Turns {
  length = 1; // the moves in a turn
  moves = ""; // typed, and not yet sent
  question = null; // the observation that waits for an answer
  level = null; // the index of the person's level; with no clock, it stays on one that has ended until `goOn`
  #givingUp = false;
  #timer = 0;
  #dueAt = null;
  #sentAt = Infinity;
  #config;

  constructor({ send, onChange }) {
    this.#config = { send, onChange };
  }

  setLength(turnMoves) {
    this.length = Math.min(MAX_PLAN, turnMoves);
  }

  /** Until the moves so far are sent, or null if there is no clock. */
  get secondsLeft() {
    return this.question && this.#dueAt ? Math.max(0, Math.ceil((this.#dueAt - performance.now()) / 1000)) : null;
  }

  get isTimed() {
    return Boolean(this.#dueAt);
  }

  forgetTyped() {
    this.moves = "";
  }

  ask(question) {
    if (this.length === 1 && performance.now() - this.#sentAt > STALE_MS) this.forgetTyped();
    const [level, budget] = [question.observation.level.index - 1, question.turn_budget_ms];
    // What was typed ahead belongs to the level that it was typed on, and never to the next.
    if (level !== this.level) [this.moves, this.#givingUp] = ["", false];
    if (this.level === null || budget) this.level = level;
    this.question = question;
    clearTimeout(this.#timer);
    this.#dueAt = budget && performance.now() + budget - SEND_MARGIN_MS;
    if (budget) this.#timer = setTimeout(() => this.send(), budget - SEND_MARGIN_MS);
    this.#answerIfReady();
  }

  /** Forgets the question, which the server asks again if the seat comes back. */
  drop() {
    this.question = null;
    clearTimeout(this.#timer);
  }

  /** A key that is `held` moves only as fast as its moves are seen, so that letting go stops the cog. */
  move(direction, { held = false } = {}) {
    if (held && (this.length > 1 || !this.question)) return;
    if (this.moves.length < Math.max(this.length, MAX_TYPE_AHEAD)) this.moves += direction;
    this.#answerIfReady();
  }

  giveUp() {
    [this.moves, this.#givingUp] = ["", true];
    this.#answerIfReady();
  }

  /** Goes on to a level, from the one before that has ended. */
  goOn(level) {
    [this.level, this.moves, this.#givingUp] = [level, "", false];
    this.#config.onChange();
  }

  /** Ends the turn with the moves so far. */
  send() {
    if (!this.question) return;
    const seq = this.moves.slice(0, this.length);
    this.moves = this.moves.slice(seq.length);
    this.#answer({ type: "action", source: "scripted", action: { actions: seq ? [{ do: "moves", seq }] : [] } });
  }

  /** An empty turn so soon after the last is a press too many. */
  sendByHand() {
    if (this.moves || Math.abs(performance.now() - this.#sentAt) > DOUBLE_PRESS_MS) this.send();
  }

  #answerIfReady() {
    const observation = this.question?.observation;
    if (observation?.level.index === this.level + 1) {
      // A bump would cost a move, and nobody means one.
      while (this.length === 1 && this.moves && isBlocked(observation, this.moves[0])) this.moves = this.moves.slice(1);
      if (this.#givingUp) return this.#answer({ type: "give_up" });
      if (this.moves.length >= this.length) return this.send();
    }
    this.#config.onChange();
  }

  #answer(answer) {
    this.#config.send({ ...answer, id: this.question.id });
    this.#sentAt = performance.now();
    this.drop();
    this.#config.onChange();
  }
}
