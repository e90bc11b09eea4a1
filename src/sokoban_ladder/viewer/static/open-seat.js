/* global byId, viewer, showNotice, socketAddress, liveGame, tell, counted, toggleDeadSquares */

// A person in the seat. The server plays each move and sends back the frames.

const KEYS = { arrowup: "U", w: "U", arrowdown: "D", s: "D", arrowleft: "L", a: "L", arrowright: "R", d: "R" };
const SWIPE_PIXELS = 24;
const SEND_MARGIN_MS = 700;
const MAX_PLAN = 20;
const MAX_TYPE_AHEAD = 8;
const RECONNECTIONS = 10;

const seat = {
  socket: null,
  question: null, // the observation that waits for an answer
  level: 0, // the level that the person has chosen to look at
  moves: "",
  turnMoves: 1,
  timer: 0,

  get levelEnded() {
    return viewer.game.levels[this.level].outcome !== "running";
  },

  hear(message) {
    if (message.type === "welcome") this.turnMoves = Math.min(MAX_PLAN, message.turn_moves);
    if (message.done) this.socket.onclose = null;
    if (message.type === "inconclusive") showNotice("The episode ended with no result.", true);
    if (message.type === "updates" && liveGame.take(message)) this.redraw();
    if (message.type !== "observation") return;
    this.question = message;
    clearTimeout(this.timer);
    if (message.turn_budget_ms) {
      this.timer = setTimeout(() => this.send(), message.turn_budget_ms - SEND_MARGIN_MS);
    }
    this.sendIfFull();
  },

  redraw() {
    const { presentation } = liveGame;
    if (!viewer.game || this.turnMoves > 1) this.level = presentation.levels.length - 1;
    const over = Boolean(presentation.endRule);
    viewer.prompt = over ? null : (step) => this.prompt(step);
    document.body.classList.toggle("seated", !over);
    viewer.show(presentation);
    viewer.goTo(viewer.game.levels[this.level].last);
  },

  prompt(step) {
    if (step.ending) return [tell(step, viewer.game.steps), ["Next level (Enter)", () => this.confirm()]];
    const left = `${counted(liveGame.presentation.stepBudget - step.moves, "move")} left`;
    const keys = `Solvable in ${counted(step.level.optPushes, "push", "pushes")}. Move with the arrow keys, WASD or a swipe; there is no undo. H shows the dead squares.`;
    if (this.turnMoves === 1) return [["", left, keys], null];
    const plan = `Type up to ${this.turnMoves} moves. They are sent when the turn's time ends. ${this.moves}`;
    return [["", left, plan], ["Send (Enter)", () => this.confirm()]];
  },

  move(direction) {
    if (this.levelEnded || this.moves.length >= Math.max(this.turnMoves, MAX_TYPE_AHEAD)) return;
    this.moves += direction;
    this.sendIfFull();
    viewer.draw(true);
  },

  sendIfFull() {
    if (this.moves.length >= this.turnMoves) this.send();
  },

  send() {
    if (!this.question) return;
    // Keys typed ahead belong to the level that they were typed on, and never to the next.
    if (this.question.observation.level.index - 1 !== this.level) this.moves = "";
    const seq = this.moves.slice(0, this.turnMoves);
    if (!seq && this.turnMoves === 1) return;
    const action = { actions: seq ? [{ do: "moves", seq }] : [] };
    this.socket.send(JSON.stringify({ type: "action", id: this.question.id, source: "scripted", action }));
    [this.question, this.moves] = [null, this.moves.slice(seq.length)];
  },

  confirm() {
    if (!this.levelEnded) return this.send();
    this.level = viewer.game.levels.length - 1;
    this.moves = "";
    this.redraw();
  },

  connect(tries) {
    this.socket = new WebSocket(socketAddress("/player"));
    this.socket.onopen = () => {
      tries = RECONNECTIONS;
      this.socket.send(JSON.stringify({ policy: "a person", kind: "scripted", scripted: null, frames: true }));
    };
    this.socket.onmessage = ({ data }) => this.hear(JSON.parse(data));
    this.socket.onclose = () => {
      this.question = null;
      if (tries) setTimeout(() => this.connect(tries - 1), 300);
      else showNotice("No seat: the link is wrong, the seat is open in another tab, or the game has stopped.", true);
    };
  },
};

document.addEventListener("keydown", (event) => {
  if (!viewer.prompt || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (KEYS[key]) seat.move(KEYS[key]);
  else if (key === "enter") seat.confirm();
  else if (key === "h") toggleDeadSquares();
  else return;
  event.preventDefault();
});

let swipeStart = null;
byId("board").addEventListener("pointerdown", (event) => {
  swipeStart = event;
  byId("board").setPointerCapture(event.pointerId);
});
byId("board").addEventListener("pointerup", ({ clientX, clientY }) => {
  if (!viewer.prompt || !swipeStart) return;
  const [dx, dy] = [clientX - swipeStart.clientX, clientY - swipeStart.clientY];
  swipeStart = null;
  if (Math.hypot(dx, dy) < SWIPE_PIXELS) return;
  seat.move(Math.abs(dx) > Math.abs(dy) ? "LR"[Number(dx > 0)] : "UD"[Number(dy > 0)]);
});

showNotice("Taking the seat…");
seat.connect(RECONNECTIONS);
