// This module collects the moves that a person types, and sends them to the server as turns.
// A move makes sense only after those before it. So all are kept, however slow the server is, and if the connection
// loses one, the rest of that run of keys is dropped too.

const SEND_MARGIN_MS = 700; // a timed turn is sent this long before its deadline
const MAX_MOVES_PER_TURN = 20;
const END_OF_RUN_MS = 1000; // a key that follows the last within this time belongs to the same run of keys
const DOUBLE_PRESS_MS = 800;
const OFFSETS = { U: [0, -1], D: [0, 1], L: [-1, 0], R: [1, 0] };

/** Return whether an observation shows a wall in that direction, or a crate that cannot be pushed that way. */
function isBlocked({ board, player, boxes, pushes_available: pushes }, direction) {
  const [dx, dy] = OFFSETS[direction];
  const [x, y] = [player.x + dx, player.y + dy];
  const crate = boxes.find((box) => box.x === x && box.y === y);
  if (!crate) return board[y][x] === "#";
  return !pushes.some(({ box, dir }) => box === crate.i && dir === direction);
}

/** `Turns` holds the moves that a person has typed, and decides when they go to the server as an answer. */
export class Turns {
  movesPerTurn = 1;
  typed = ""; // the moves that are not yet sent
  question = null; // the server's message that waits for an answer
  level = null; // the index of the person's level; with no clock, it stays on an ended level until `goToLevel`
  hasDroppedMoves = false; // true from when moves are dropped until the next is taken
  #droppedAt = -Infinity;
  #isMoveUnconfirmed = false; // whether moves were sent, and the server has not asked again since
  #givingUp = false;
  #timer = 0;
  #dueAt = null;
  #sentAt = Infinity;
  #config;

  constructor({ send, onChange }) {
    this.#config = { send, onChange };
  }

  setMovesPerTurn(turnMoves) {
    this.movesPerTurn = Math.min(MAX_MOVES_PER_TURN, turnMoves);
  }

  /** Return the seconds until the typed moves are sent, or null if no clock is running. */
  get secondsLeft() {
    if (!this.question || !this.#dueAt) return null;
    return Math.max(0, Math.ceil((this.#dueAt - performance.now()) / 1000));
  }

  get isTimed() {
    return Boolean(this.#dueAt);
  }

  /** Drop the moves that are not yet sent, and those that follow them without a pause. */
  dropRun() {
    this.typed = "";
    this.hasDroppedMoves = true;
    this.#droppedAt = performance.now();
  }

  /** Take note that the connection is lost or silent. A move that is on its way may then never arrive. */
  interrupt() {
    if (this.typed || this.#isMoveUnconfirmed) this.dropRun();
  }

  /** Forget all that the person has asked for and that is not yet sent: the typed moves, and any wish to give up. */
  #forgetInput() {
    this.typed = "";
    this.#givingUp = false;
  }

  /** Take the server's next question, start its clock if it has one, and answer it if enough moves are typed. */
  ask(question) {
    this.#isMoveUnconfirmed = false;
    const level = question.observation.level.index - 1;
    const budgetMs = question.turn_budget_ms;
    // What was typed ahead belongs to the level that it was typed on, and never to the next.
    if (level !== this.level) this.#forgetInput();
    if (this.level === null || budgetMs) this.level = level;
    this.question = question;
    clearTimeout(this.#timer);
    this.#dueAt = null;
    if (budgetMs) {
      this.#dueAt = performance.now() + budgetMs - SEND_MARGIN_MS;
      this.#timer = setTimeout(() => this.send(), budgetMs - SEND_MARGIN_MS);
    }
    this.#answerIfReady();
  }

  /** Forget the question. If it was not answered, the server asks it again when the person reconnects. */
  forgetQuestion() {
    this.question = null;
    clearTimeout(this.#timer);
  }

  /** Add a move. A key that is `held` moves only as fast as the server answers, so that letting go stops the cog. */
  move(direction, { held = false } = {}) {
    if (held && (this.movesPerTurn > 1 || !this.question)) return;
    if (performance.now() - this.#droppedAt < END_OF_RUN_MS) {
      this.dropRun();
    } else {
      this.hasDroppedMoves = false;
      this.typed += direction;
    }
    this.#answerIfReady();
  }

  giveUp() {
    this.typed = "";
    this.#givingUp = true;
    this.#answerIfReady();
  }

  /** Go on to the level with this index, after the level before it has ended. */
  goToLevel(level) {
    this.level = level;
    this.#forgetInput();
    this.#config.onChange();
  }

  /** End the turn with the moves that are typed so far. */
  send() {
    if (!this.question) return;
    const moves = this.typed.slice(0, this.movesPerTurn);
    this.typed = this.typed.slice(moves.length);
    this.#isMoveUnconfirmed = Boolean(moves);
    const actions = moves ? [{ do: "moves", seq: moves }] : [];
    this.#answer({ type: "action", source: "scripted", action: { actions } });
  }

  /** End the turn at the person's request. An empty turn just after the last is ignored as a double press. */
  sendByHand() {
    if (this.typed || Math.abs(performance.now() - this.#sentAt) > DOUBLE_PRESS_MS) this.send();
  }

  /** Answer the question if it is about the person's level, and the person has given up or typed a whole turn. */
  #answerIfReady() {
    const observation = this.question?.observation;
    if (observation?.level.index === this.level + 1) {
      // A blocked move would still cost a move, and nobody means to make one.
      while (this.movesPerTurn === 1 && this.typed && isBlocked(observation, this.typed[0])) {
        this.typed = this.typed.slice(1);
      }
      if (this.#givingUp) return this.#answer({ type: "give_up" });
      if (this.typed.length >= this.movesPerTurn) return this.send();
    }
    this.#config.onChange();
  }

  #answer(answer) {
    this.#config.send({ ...answer, id: this.question.id });
    this.#sentAt = performance.now();
    this.forgetQuestion();
    this.#config.onChange();
  }
}
