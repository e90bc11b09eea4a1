import { createLiveGame } from "./live.js";
import { layOut } from "./steps.js";

const SEND_MARGIN_MS = 700;
const MAX_PLAN = 20;
const MAX_TYPE_AHEAD = 8;
const RECONNECTIONS = 10;
const RECONNECT_MS = 300;
const NO_SEAT = "No seat: the link is wrong, the seat is open in another tab, or the game has stopped.";

/** A person's seat at the server, which plays each move and sends back the frames. It knows nothing of the page. */
export class Seat {
  game = null;
  question = null; // the observation that waits for an answer
  moves = ""; // typed, and not yet sent
  turnMoves = 1;
  #level = 0; // stays on a level that has ended until the person goes on
  #liveGame = createLiveGame();
  #socket = null;
  #timer = 0;
  #config;

  /** `onChange` hears of any change during the game, `onOver` its last presentation, `onFailure` why it has none. */
  constructor({ url, onChange, onOver, onFailure }) {
    this.#config = { url, onChange, onOver, onFailure };
    this.#connect(RECONNECTIONS);
  }

  /** The step that the person is at. */
  get step() {
    return this.game.steps[this.game.levels[this.#level].last];
  }

  move(direction) {
    if (!this.game || this.step.ending || this.moves.length >= Math.max(this.turnMoves, MAX_TYPE_AHEAD)) return;
    this.moves += direction;
    this.#sendIfFull();
    this.#changed();
  }

  /** Sends the moves so far, or goes on from a level that has ended. */
  confirm() {
    if (this.game && this.step.ending) [this.#level, this.moves] = [this.game.levels.length - 1, ""];
    else this.#send();
    this.#changed();
  }

  #changed() {
    if (this.game) this.#config.onChange();
  }

  #hear(message) {
    if (message.done) this.#socket.onclose = null;
    if (message.type === "welcome") this.turnMoves = Math.min(MAX_PLAN, message.turn_moves);
    if (message.type === "inconclusive") this.#config.onFailure("The episode ended with no result.");
    if (message.type === "updates") this.#update(this.#liveGame.take(message));
    if (message.type === "observation") this.#ask(message);
  }

  #update(presentation) {
    if (!presentation) return;
    if (!this.game || this.turnMoves > 1) this.#level = presentation.levels.length - 1;
    this.game = layOut(presentation);
    if (this.game.live) this.#changed();
    else this.#config.onOver(presentation);
  }

  #ask(question) {
    this.question = question;
    clearTimeout(this.#timer);
    if (question.turn_budget_ms) this.#timer = setTimeout(() => this.#send(), question.turn_budget_ms - SEND_MARGIN_MS);
    this.#sendIfFull();
    this.#changed();
  }

  #sendIfFull() {
    if (this.moves.length >= this.turnMoves) this.#send();
  }

  #send() {
    if (!this.question) return;
    // Keys typed ahead belong to the level that they were typed on, and never to the next.
    if (this.question.observation.level.index - 1 !== this.#level) this.moves = "";
    const seq = this.moves.slice(0, this.turnMoves);
    if (!seq && this.turnMoves === 1) return;
    const action = { actions: seq ? [{ do: "moves", seq }] : [] };
    this.#socket.send(JSON.stringify({ type: "action", id: this.question.id, source: "scripted", action }));
    [this.question, this.moves] = [null, this.moves.slice(seq.length)];
  }

  #connect(tries) {
    const socket = (this.#socket = new WebSocket(this.#config.url));
    socket.onopen = () => {
      tries = RECONNECTIONS;
      socket.send(JSON.stringify({ policy: "a person", kind: "scripted", scripted: null, frames: true }));
    };
    socket.onmessage = ({ data }) => this.#hear(JSON.parse(data));
    socket.onclose = () => {
      this.question = null;
      if (this.game?.endRule) return;
      if (tries) setTimeout(() => this.#connect(tries - 1), RECONNECT_MS);
      else this.#config.onFailure(NO_SEAT);
    };
  }
}
