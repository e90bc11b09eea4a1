import { createBoard } from "./board.js";
import { createCard } from "./card.js";
import { fill, html } from "./dom.js";
import { createFeed } from "./feed.js";
import { createHeader } from "./header.js";
import { createLegend } from "./legend.js";
import { createScoreboard } from "./scoreboard.js";
import { createScrubber } from "./scrubber.js";
import { createTheme } from "./theme.js";

/**
 * The screen: the parts that every page has, made in the empty elements of `index.html` under `root`.
 * It draws what it is given and decides nothing: `onSeek` only hears which step was asked for.
 * A screen that is made on the same root takes the place of this one.
 */
export function createScreen(root, { onSeek = () => {} } = {}) {
  const [notice, banner, viewer, speech] = ["#notice", "#banner", "#viewer", "#speech"].map((id) => root.querySelector(id));
  const theme = createTheme(root.ownerDocument.documentElement);
  const header = createHeader(root.querySelector("#header"));
  const board = createBoard(root.querySelector("#board"));
  const card = createCard(root.querySelector("#card"));
  const scrubber = createScrubber(root.querySelector("#scrubber"), { onScrub: onSeek, onSeek: seekInView });
  const legend = createLegend(root.querySelector("#legend"));
  const feed = createFeed(root.querySelector("#feed"), { onSeek: seekInView });
  const scoreboard = createScoreboard(root.querySelector("#scoreboard"), { onSeek: seekInView });

  /** Seeks, and scrolls to the board and the card: on a small screen, what was tapped may be far below. */
  function seekInView(at) {
    onSeek(at);
    for (const id of ["#card", "#stage"]) root.querySelector(id).scrollIntoView({ block: "nearest" });
  }

  /** The board gives up the height that the card and Play need on the first screen. It never grows back in play, or it would jump. */
  function fit() {
    const [stage, ...musts] = ["#stage", "#card", ".transport"].map((it) => root.querySelector(it)?.getBoundingClientRect());
    const others = Math.max(...musts.map((it) => it?.bottom ?? 0)) + scrollY - stage.height;
    reserved = Math.max(reserved, Math.ceil(others) + 4);
    viewer.style.setProperty("--others", `${reserved}px`);
  }
  let [reserved, width] = [0, innerWidth];
  const resizing = new ResizeObserver(() => {
    if (width !== innerWidth) [reserved, width] = [0, innerWidth];
    requestAnimationFrame(fit);
  });
  for (const id of ["#header", "#card", "#banner", "#speech"]) resizing.observe(root.querySelector(id));

  /** Shows words in place of the game, over any `extras` that offer a way on. */
  function notify(words, { isError = false, extras = [] } = {}) {
    [notice.hidden, viewer.hidden] = [false, true];
    notice.classList.toggle("error", isError);
    fill(notice, html("h1", {}, "Sokoban ladder"), html("p", { dir: "auto" }, words), extras);
  }

  return {
    notify,
    toggleDeadSquares: board.toggleDeadSquares,
    toggleTheme: theme.toggle,

    /** Shows the state of a live page: above the game, or in its place if there is none. `offers` are ways on. */
    showState({ name, label, words, halted = false }, { hasGame = true, offers = [] } = {}) {
      const buttons = offers.map((it) => html("button", { class: "primary", onclick: it.run }, it.label));
      root.dataset.state = name;
      viewer.classList.toggle("unranked", label === "no score");
      banner.hidden = !(hasGame && words);
      banner.classList.toggle("error", halted);
      fill(banner, !banner.hidden && [html("p", { dir: "auto" }, words), buttons]);
      if (!hasGame) notify(words, { isError: halted, extras: buttons });
      else if (label) header.setStatus(label);
    },

    /** Shows what is the same at every step of a game. */
    show(game) {
      [notice.hidden, viewer.hidden] = [true, false];
      root.ownerDocument.title = `${game.policy} · Sokoban ladder`;
      speech.hidden = !game.levels.some((level) => level.turns.some((turn) => turn.say));
      for (const part of [header, scrubber, legend, scoreboard]) part.show(game);
      const around = root.querySelector("#header").offsetHeight + root.querySelector("#timeline").offsetHeight;
      viewer.style.setProperty("--around", `${around}px`);
    },

    /** Draws one step of the game that is shown, with `comment` on its card. */
    draw(game, step, comment, slideMs) {
      const wide = step.level.grid.columns / step.level.grid.rows;
      viewer.style.setProperty("--wide", wide);
      if (viewer.classList.contains("wide") !== viewer.classList.toggle("wide", wide > 1.6)) reserved = 0;
      board.draw(step, slideMs);
      fill(speech, step.turn?.say);
      card.draw(step, comment);
      scrubber.draw(step);
      feed.draw(game, step.at);
      scoreboard.draw(step);
    },
  };
}
