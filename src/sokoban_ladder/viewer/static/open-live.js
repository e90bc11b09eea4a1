/* global byId, viewer, showNotice, socketAddress, liveGame */

// A spectator: follows the game, and catches up if it has already begun.

const MOST_STEPS_BEHIND = 60;

function spectate() {
  const socket = new WebSocket(socketAddress("/global"));
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "inconclusive") return showNotice("The episode ended with no result.", true);
    const isFirst = !viewer.game;
    const presentation = message.type === "updates" && liveGame.take(message);
    if (!presentation) return;
    viewer.show(presentation);
    const last = viewer.game.steps.length - 1;
    if (isFirst) viewer.setPlaying(true);
    if (isFirst || (viewer.playing && last - viewer.at > MOST_STEPS_BEHIND)) viewer.goTo(last);
  };
  socket.onclose = ({ wasClean }) => {
    if (liveGame.presentation?.endRule || wasClean) return;
    if (viewer.game) byId("perfect").textContent = "connection lost";
    else showNotice("Waiting for the game's server…");
    setTimeout(spectate, 2000);
  };
}

showNotice("Waiting for the player to take its seat…");
spectate();
