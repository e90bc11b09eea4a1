// This module starts the page on which a person plays. When the game ends, the page becomes its replay.

import { socketAddress } from "./connection.js";
import { guidance } from "./guidance.js";
import { listenForKeys, listenForSwipes } from "./input.js";
import { NOT_ANSWERING, NO_SERVER, WRONG_LINK, stateOf, whyNoLink } from "./live.js";
import { createPlayback } from "./playback.js";
import { SLIDE_MS } from "./playhead.js";
import { createScreen } from "./screen.js";
import { PERSON, Seat } from "./seat.js";
import { layOut } from "./steps.js";

const MOVE_KEYS = { arrowup: "U", w: "U", arrowdown: "D", s: "D", arrowleft: "L", a: "L", arrowright: "R", d: "R" };
const COUNTDOWN_MS = 500; // how often the seconds left in a turn are redrawn
const INVITATION = "This is the player's seat. If you take it, you play this episode, and no other player can.";
const IN_ANOTHER_TAB = "The game is being played in another tab.";
const TAKEN = "Another player has the seat, and the game is being played.";

/** Offer the seat whose socket is at `url`, and let the person play under `root` once it is taken. */
function offerSeat(root, { url, location }) {
  const screen = createScreen(root, { onSeek });
  const seat = new Seat({ url, onChange: draw, onEpisode: rememberEpisode });
  const playing = new AbortController(); // aborts when the page becomes the replay
  let shown = { actions: [] }; // what was last drawn
  let lookingAt = null; // the index of an earlier step that the person is looking back at
  let isGivingUp = false; // whether the card is asking the person to confirm giving up
  let levelOfLastPress = null; // a held key moves the cog only on the level where it went down

  const handlers = {
    toggleDeadSquares: screen.toggleDeadSquares,
    resume: () => setView(),
    askToGiveUp: () => setView({ confirmGivingUp: true }),
    nextLevel: () => seat.turns.goToLevel(reachedStep(shown.game).level.index + 1),
    giveUp() {
      isGivingUp = false;
      seat.turns.giveUp();
    },
  };

  /** Put the episode's id in the address, so that a reload takes the seat back. */
  function rememberEpisode(episodeId) {
    location.replace(episodeId ? `#episode=${episodeId}` : "#");
  }

  /** Show an earlier step, or the question about giving up, or by default the game as it stands. */
  function setView({ earlierStep = null, confirmGivingUp = false } = {}) {
    lookingAt = earlierStep;
    isGivingUp = confirmGivingUp;
    draw();
  }

  /** Return the step that the person has reached. */
  function reachedStep({ steps, levels }) {
    const level = levels[seat.turns.level] ?? levels.at(-1);
    return steps[level.last];
  }

  function onSeek(at) {
    const reached = reachedStep(shown.game);
    setView({ earlierStep: at < reached.at ? at : null });
    if (at > reached.at) handlers.nextLevel();
  }

  function move(direction, { repeat = false } = {}) {
    const { state, step } = shown;
    if (state.name === "disconnected") seat.turns.dropRun();
    if (state.name !== "playing" || step.ending || isGivingUp) return;
    if (!repeat) levelOfLastPress = step.level.index;
    if (levelOfLastPress === step.level.index) seat.turns.move(direction, { held: repeat });
  }

  function draw() {
    const { episode, turns, whyDisconnected, isWanted } = seat;
    const { presentation } = episode;
    if (!presentation) lookingAt = null;
    const whyWaiting = isWanted ? "Taking the seat…" : INVITATION;
    const state = stateOf(episode, { whyDisconnected, whyWaiting, isLookingBack: lookingAt !== null });
    if (episode.hasResult) {
      becomeReplay(state);
      return;
    }

    const offers = offersAt(state);
    const isPlayedElsewhere = !isWanted && presentation && !state.halted;
    if (isPlayedElsewhere) {
      const words = seat.wasDisplaced ? IN_ANOTHER_TAB : TAKEN;
      screen.showState({ ...state, words }, { hasGame: false, offers });
      return;
    }
    shown = presentation ? drawGame(presentation, state, turns) : { state, actions: [] };
    screen.showState(state, { hasGame: Boolean(presentation), offers });
  }

  /** Return the buttons with which the person can take the seat in this state of the page. */
  function offersAt({ name }) {
    const { episode, whyDisconnected, isWanted } = seat;
    if (isWanted || name === "over") return [];
    const isPersonPlaying = name === "playing" && (seat.wasDisplaced || episode.presentation.policy === PERSON);
    if (isPersonPlaying) return [{ label: "Play here", run: () => seat.take(episode.id) }];
    const wasRefused = name === "disconnected" && ![NO_SERVER, NOT_ANSWERING, WRONG_LINK].includes(whyDisconnected);
    return name === "waiting" || wasRefused ? [{ label: "Take the seat", run: () => seat.take() }] : [];
  }

  /** Draw the game, and return what was drawn. */
  function drawGame(presentation, state, turns) {
    const isSame = presentation === shown.presentation && state.isUnfinished === shown.state.isUnfinished;
    const game = isSame ? shown.game : layOut({ ...presentation, halted: state.isUnfinished });
    if (!isSame) screen.show(game);
    const step = game.steps[lookingAt] ?? reachedStep(game);
    if (step.level.index !== shown.step?.level.index) isGivingUp = false;
    const { actions = [], ...comment } = guidance({ state, game, step, turns, isGivingUp }, handlers);
    const isCurrent = lookingAt === null;
    const showsTyped = state.name === "playing" && turns.movesPerTurn > 1 && isCurrent;
    const typed = showsTyped ? turns.typed : "";
    screen.draw(game, { ...step, typed }, { ...comment, actions }, isCurrent ? SLIDE_MS : 0);
    return { presentation, state, game, step, actions };
  }

  function becomeReplay(state) {
    playing.abort();
    screen.keepBoardSize();
    root.classList.replace("seated", "has-played");
    const playback = createPlayback(root, { whyNoLink });
    playback.show(seat.episode.presentation);
    playback.playhead.goTo(Infinity);
    playback.screen.showState(state);
  }

  /** Run the card's action that has this key, unless the key is only being held down. */
  function runAction(key, { repeat }) {
    if (!repeat) shown.actions.find((action) => action.key === key)?.run();
  }

  const commands = new Map([
    ...Object.entries(MOVE_KEYS).map(([key, direction]) => [key, (event) => move(direction, event)]),
    ...["Enter", "G", "H"].map((key) => [key.toLowerCase(), (event) => runAction(key, event)]),
    ["escape", handlers.resume],
  ]);
  const { signal } = playing;
  listenForKeys(root.ownerDocument, commands, { signal });
  listenForSwipes(root.querySelector("#board"), { onSwipe: move, signal });
  root.classList.add("seated");

  const episodeId = new URLSearchParams(location.hash.slice(1)).get("episode");
  if (episodeId) seat.take(episodeId);
  else seat.watch();
  const countdown = setInterval(() => {
    if (seat.turns.secondsLeft !== null) draw();
  }, COUNTDOWN_MS);
  signal.addEventListener("abort", () => clearInterval(countdown));
}

offerSeat(document.body, { url: socketAddress(location, "/player"), location });
