// The page of a person in the seat. It has keys of its own until the game ends, and is then the replay.

import { commentOn } from "./commentary.js";
import { keyHandler } from "./keys.js";
import { socketAddress, whyNoLink } from "./live.js";
import { createPlayback } from "./playback.js";
import { SLIDE_MS } from "./playhead.js";
import { createScreen } from "./screen.js";
import { Seat } from "./seat.js";
import { hearSwipes } from "./swipes.js";
import { counted, pushCount } from "./words.js";

const KEYS = { arrowup: "U", w: "U", arrowdown: "D", s: "D", arrowleft: "L", a: "L", arrowright: "R", d: "R" };
const HOW_TO_MOVE = "Move with the arrow keys, WASD or a swipe; there is no undo. H shows the dead squares.";

/** What the card says to the person. */
function guidance(seat) {
  const { game, step, turnMoves } = seat;
  const confirmWith = (label) => [{ label: `${label} (Enter)`, run: () => seat.confirm() }];
  if (step.ending) return { ...commentOn(game, step), actions: confirmWith("Next level") };
  const headline = `${counted(step.movesLeft, "move")} left`;
  if (turnMoves === 1) return { headline, detail: `Solvable in ${pushCount(step.level.optPushes)}. ${HOW_TO_MOVE}` };
  const detail = `Type up to ${turnMoves} moves. They are sent when the turn's time ends. ${seat.moves}`;
  return { headline, detail, actions: seat.question ? confirmWith("Send") : [] };
}

function sitDown(root, { url }) {
  const screen = createScreen(root);
  const seat = new Seat({ url, onChange, onOver, onFailure: (why) => screen.notify(why, { isError: true }) });
  const seated = new AbortController();
  let shownGame = null;

  function onChange() {
    if (seat.game !== shownGame) screen.show((shownGame = seat.game));
    screen.draw(seat.game, seat.step, guidance(seat), SLIDE_MS);
  }

  function onOver(presentation) {
    if (seated.signal.aborted) return;
    seated.abort();
    root.classList.remove("seated");
    const playback = createPlayback(root, { whyNoLink });
    playback.show(presentation);
    playback.playhead.goTo(seat.step.at);
  }

  const commands = new Map([
    ...Object.entries(KEYS).map(([key, direction]) => [key, () => seat.move(direction)]),
    ["enter", () => seat.confirm()],
    ["h", screen.toggleDeadSquares],
  ]);
  const { signal } = seated;
  root.ownerDocument.addEventListener("keydown", keyHandler(commands), { signal });
  hearSwipes(root.querySelector("#board"), { onSwipe: (direction) => seat.move(direction), signal });
  root.classList.add("seated");
  screen.notify("Taking the seat…");
}

sitDown(document.body, { url: socketAddress(location, "/player") });
