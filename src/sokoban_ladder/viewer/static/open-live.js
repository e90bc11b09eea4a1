// This module starts the spectator's page, which follows a running game and catches up if the game has begun.

import { connect, socketAddress } from "./connection.js";
import { LiveEpisode, NOT_ANSWERING, NO_SERVER, stateOf, whyNoLink } from "./live.js";
import { createPlayback } from "./playback.js";

const MOST_STEPS_BEHIND = 60;
const WHY_WAITING = "Waiting for the player to take its seat…";

/** Show under `root` the game that the socket at `url` broadcasts. */
function spectate(root, { url }) {
  const { screen, playhead, show, draw } = createPlayback(root, { whyNoLink, onPace, moreActions });
  const connection = connect(url, { onMessage, onLost, onSilence });
  let episode = new LiveEpisode();
  let whyDisconnected = null;
  let isLookingBack = false;

  const state = () => stateOf(episode, { whyDisconnected, whyWaiting: WHY_WAITING, isLookingBack });
  const stepsBehind = () => playhead.game.steps.length - 1 - playhead.step.at;

  function moreActions() {
    return state().name === "looking-back" ? [{ label: "Back to live", run: goLive }] : [];
  }

  function goLive() {
    playhead.goTo(Infinity);
    playhead.setPlaying(true);
  }

  /** Update whether the spectator is looking back, which begins with a pause and ends when the playhead catches up. */
  function onPace() {
    if (!playhead.game) return;
    const wasLookingBack = isLookingBack;
    isLookingBack = !playhead.playing || (wasLookingBack && stepsBehind() > 0);
    if (isLookingBack === wasLookingBack) return;
    screen.showState(state());
    draw();
  }

  function onMessage(message) {
    const before = episode;
    episode = episode.after(message);
    whyDisconnected = null;
    if (episode !== before) playhead.unload();
    if (episode.hasResult) connection.close();
    refresh();
  }

  function onLost() {
    if (whyDisconnected === NO_SERVER) return;
    whyDisconnected = NO_SERVER;
    refresh();
  }

  function onSilence(isSilent) {
    if (whyDisconnected !== NO_SERVER) whyDisconnected = isSilent ? NOT_ANSWERING : null;
    refresh();
  }

  function refresh() {
    if (episode.presentation) {
      const isFirst = !playhead.game;
      show({ ...episode.presentation, halted: state().isUnfinished });
      if (isFirst || (!isLookingBack && stepsBehind() > MOST_STEPS_BEHIND)) goLive();
    }
    screen.showState(state(), { hasGame: Boolean(episode.presentation) });
  }

  refresh();
}

spectate(document.body, { url: socketAddress(location, "/global") });
