// The spectator's page: it follows the game, and catches up if that has already begun.

import { createLiveGame, socketAddress, whyNoLink } from "./live.js";
import { createPlayback } from "./playback.js";

const MOST_STEPS_BEHIND = 60;
const RECONNECT_MS = 2000;

function spectate(root, { url }) {
  const { screen, playhead, show } = createPlayback(root, { whyNoLink });
  const liveGame = createLiveGame();

  function hear(message) {
    if (message.type === "inconclusive") screen.notify("The episode ended with no result.", { isError: true });
    const presentation = message.type === "updates" && liveGame.take(message);
    if (!presentation) return;
    const isFirst = !playhead.game;
    show(presentation);
    const last = playhead.game.steps.length - 1;
    if (isFirst) playhead.setPlaying(true);
    if (isFirst || (playhead.playing && last - playhead.step.at > MOST_STEPS_BEHIND)) playhead.goTo(last);
  }

  function connect() {
    const socket = new WebSocket(url);
    socket.onmessage = ({ data }) => hear(JSON.parse(data));
    socket.onclose = ({ wasClean }) => {
      if (playhead.game?.endRule || wasClean) return;
      if (playhead.game) screen.setStatus("connection lost");
      else screen.notify("Waiting for the game's server…");
      setTimeout(connect, RECONNECT_MS);
    };
  }

  screen.notify("Waiting for the player to take its seat…");
  connect();
}

spectate(document.body, { url: socketAddress(location, "/global") });
