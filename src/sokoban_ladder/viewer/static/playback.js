import { createAddress } from "./address.js";
import { commentOn } from "./commentary.js";
import { createControls } from "./controls.js";
import { Playhead } from "./playhead.js";
import { createScreen } from "./screen.js";
import { createShare } from "./share.js";
import { layOut } from "./steps.js";

/**
 * Playback of a game under `root`: a screen, a playhead, and the controls and address that move it.
 * `whyNoLink` gives any reason that the page's address would not open the game again.
 * `onPace` hears of each play, pause and seek, and `moreActions` gives the page's own for the card.
 */
export function createPlayback(root, { loops = false, whyNoLink = () => null, onPace = () => {}, moreActions = () => [] } = {}) {
  const page = root.ownerDocument;
  const playhead = new Playhead({ loops, onMove: draw, onPace: drawPace });
  const screen = createScreen(root, { onSeek: (at) => playhead.seek(at) });
  const address = createAddress(page.defaultView, { playhead });
  const share = createShare(root.querySelector("#share"), { link: address.link, whyNoLink });
  const controls = createControls(root.querySelector("#controls"), {
    keyboard: page,
    playhead,
    copyLink,
    toggleDeadSquares: screen.toggleDeadSquares,
    toggleTheme: screen.toggleTheme,
  });

  function actionsAt(step) {
    if (step.onLine) return [{ label: "Back to the game", run: () => playhead.leaveLine() }];
    return [
      (step.left === null || step.ending === "given_up") && step.level.winningLine && { label: "Play the winning line", run: () => playhead.enterLine() },
      playhead.game.steps[step.at - 1]?.better && { label: "Best pushes", run: () => playhead.stepBy(-1) },
      step.better && { label: "The push that was played", plain: true, run: () => playhead.stepBy(1) },
      ...moreActions(),
    ].filter(Boolean);
  }

  /** Pauses first, so that the link is to what stays on the screen. */
  function copyLink() {
    playhead.setPlaying(false);
    share.copyLink();
  }

  function draw(slideMs = 0) {
    const { game, step } = playhead;
    screen.draw(game, step, { ...commentOn(game, step), actions: actionsAt(step) }, slideMs);
  }

  function drawPace() {
    controls.draw();
    share.clear();
    if (!playhead.playing && playhead.game && !whyNoLink()) address.writeSoon();
    onPace();
  }

  return {
    screen,
    playhead,
    address,
    draw,

    /** Shows a presentation, or a longer copy of the one that is shown. */
    show(presentation) {
      const game = layOut(presentation);
      screen.show(game);
      playhead.load(game);
    },
  };
}
