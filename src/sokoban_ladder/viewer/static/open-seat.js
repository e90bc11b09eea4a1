// The page of a person in the seat. It has keys of its own until the game ends, and is then the replay.

import { socketAddress } from "./connection.js";
import { guidance } from "./guidance.js";
import { hearKeys } from "./keys.js";
import { NOT_ANSWERING, NO_SERVER, stateOf, whyNoLink } from "./live.js";
import { createPlayback } from "./playback.js";
import { SLIDE_MS } from "./playhead.js";
import { createScreen } from "./screen.js";
import { Seat } from "./seat.js";
import { layOut } from "./steps.js";
import { hearSwipes } from "./swipes.js";

const KEYS = { arrowup: "U", w: "U", arrowdown: "D", s: "D", arrowleft: "L", a: "L", arrowright: "R", d: "R" };
const INVITATION = "This is the player's seat. If you take it, you play this episode, and no other player can.";
const IN_ANOTHER_TAB = "The game is being played in another tab.";
const TAKEN = "Another player has the seat, and the game is being played.";

function offerSeat(root, { url, location }) {
  const screen = createScreen(root, { onSeek });
  const seat = new Seat({ url, onChange: draw, onEpisode: remember });
  const seated = new AbortController();
  let shown = { actions: [] }; // what was last drawn
  let [lookingAt, isGivingUp] = [null, false];
  let pressedOn = null; // the level on which the last move was made by a key going down

  const can = {
    toggleDeadSquares: screen.toggleDeadSquares,
    resume: () => turnTo(null, false),
    askToGiveUp: () => turnTo(null, true),
    goOn: () => seat.turns.goOn(ownStep(shown.game).level.index + 1),
    giveUp() {
      isGivingUp = false;
      seat.turns.giveUp();
    },
  };

  /** The address names the episode, so that a reload takes the seat back. */
  function remember(episodeId) {
    location.replace(episodeId ? `#episode=${episodeId}` : "#");
  }

  function turnTo(at, givingUp) {
    [lookingAt, isGivingUp] = [at, givingUp];
    draw();
  }

  /** The step that the person has reached. */
  function ownStep({ steps, levels }) {
    return steps[(levels[seat.turns.level] ?? levels.at(-1)).last];
  }

  function onSeek(at) {
    const own = ownStep(shown.game);
    turnTo(at < own.at ? at : null, false);
    if (at > own.at) can.goOn();
  }

  function move(direction, { repeat = false } = {}) {
    const { state, step } = shown;
    if (state.name !== "playing" || step.ending || isGivingUp) return;
    if (!repeat) pressedOn = step.level.index;
    if (pressedOn === step.level.index) seat.turns.move(direction, { held: repeat });
  }

  function draw() {
    const { episode, turns, whyDisconnected, isWanted } = seat;
    const { presentation } = episode;
    if (!presentation) lookingAt = null;
    const whyWaiting = isWanted ? "Taking the seat…" : INVITATION;
    const state = stateOf(episode, { whyDisconnected, whyWaiting, isLookingBack: lookingAt !== null });
    if (episode.hasResult) return becomeReplay(state);

    if (!isWanted && presentation && !state.halted) return screen.showState({ ...state, words: seat.wasDisplaced ? IN_ANOTHER_TAB : TAKEN }, { hasGame: false, offers: offersAt(state) });

    const offers = offersAt(state);
    shown = presentation ? drawGame(presentation, state, turns) : { state, actions: [] };
    screen.showState(state, { hasGame: Boolean(presentation), offers });
  }

  function offersAt({ name }) {
    const { episode, whyDisconnected, isWanted } = seat;
    const isAPersons = name === "playing" && (seat.wasDisplaced || episode.presentation.policy === "a person");
    if (isWanted || name === "over") return [];
    if (isAPersons) return [{ label: "Play here", run: () => seat.take(episode.id) }];
    const mayBeFree = name === "waiting" || (name === "disconnected" && ![NO_SERVER, NOT_ANSWERING].includes(whyDisconnected));
    return mayBeFree ? [{ label: "Take the seat", run: () => seat.take() }] : [];
  }

  function drawGame(presentation, state, turns) {
    const isSame = presentation === shown.presentation && state.isUnfinished === shown.state.isUnfinished;
    const game = isSame ? shown.game : layOut({ ...presentation, halted: state.isUnfinished });
    if (!isSame) screen.show(game);
    const step = game.steps[lookingAt] ?? ownStep(game);
    if (step.level.index !== shown.step?.level.index) isGivingUp = false;
    const { actions = [], ...comment } = guidance({ state, game, step, turns, isGivingUp }, can);
    screen.draw(game, { ...step, typed: state.name === "playing" && turns.length > 1 && lookingAt === null && turns.moves }, { ...comment, actions }, lookingAt === null ? SLIDE_MS : 0);
    return { presentation, state, game, step, actions };
  }

  function becomeReplay(state) {
    seated.abort();
    root.classList.remove("seated");
    const playback = createPlayback(root, { whyNoLink });
    playback.show(seat.episode.presentation);
    playback.playhead.goTo(Infinity);
    playback.screen.showState(state);
  }

  const pressed = (key) => (event) => event.repeat || shown.actions.find((it) => it.key === key)?.run();
  const commands = new Map([
    ...Object.entries(KEYS).map(([key, direction]) => [key, (event) => move(direction, event)]),
    ...["Enter", "G", "H"].map((key) => [key.toLowerCase(), pressed(key)]),
    ["escape", can.resume],
  ]);
  const { signal } = seated;
  hearKeys(root.ownerDocument, commands, { signal });
  hearSwipes(root.querySelector("#board"), { onSwipe: move, signal });
  root.classList.add("seated");

  const episodeId = new URLSearchParams(location.hash.slice(1)).get("episode");
  if (episodeId) seat.take(episodeId);
  else seat.watch();
  const clock = setInterval(() => seat.turns.secondsLeft !== null && draw(), 500);
  signal.addEventListener("abort", () => clearInterval(clock));
}

offerSeat(document.body, { url: socketAddress(location, "/player"), location });
