// This module joins the screen, the playhead, the controls and the address to play back one game.

import { createAddress } from "./address.js";
import { commentOn } from "./commentary.js";
import { createControls } from "./controls.js";
import { Playhead } from "./playhead.js";
import { createScreen } from "./screen.js";
import { createShare } from "./share.js";
import { layOut } from "./steps.js";

/**
 * Create the playback of a game under `root`. If it `loops`, it starts again when it reaches the end.
 * `whyNoLink` returns the reason, if any, that the page's address would not open the game again.
 * `onPace` is called at each play, pause and seek. `moreActions` returns further buttons for the card.
 */
export function createPlayback(root, options = {}) {
  const { loops = false, whyNoLink = () => null, onPace = () => {}, moreActions = () => [] } = options;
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

  /** Return the buttons that the card offers at a step. */
  function actionsAt(step) {
    if (step.onLine) return [{ label: "Back to the game", run: () => playhead.leaveLine() }];
    const actions = [];
    const isLost = step.left === null || step.ending === "given_up";
    if (isLost && step.level.winningLine) {
      actions.push({ label: "Play the winning line", run: () => playhead.enterLine() });
    }
    if (playhead.game.steps[step.at - 1]?.better) {
      actions.push({ label: "Best pushes", run: () => playhead.stepBy(-1) });
    }
    if (step.better) {
      actions.push({ label: "The push that was played", plain: true, run: () => playhead.stepBy(1) });
    }
    return [...actions, ...moreActions()];
  }

  /** Pause, and copy a link to the step that then stays on the screen. */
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

    /** Show a presentation, or a longer copy of the one that is shown. */
    show(presentation) {
      const game = layOut(presentation);
      screen.show(game);
      playhead.load(game);
    },
  };
}
