// This module puts together the parts that every page of a game shows, such as the board, the card and the feed.

import { createBoard } from "./board.js";
import { createCard } from "./card.js";
import { fill, html } from "./dom.js";
import { createFeed } from "./feed.js";
import { createHeader } from "./header.js";
import { createLegend } from "./markers.js";
import { createScoreboard } from "./scoreboard.js";
import { createScrubber } from "./scrubber.js";
import { createTheme } from "./theme.js";

const WIDE_RATIO = 1.6; // a board whose width is over this many times its height gets the wide layout

/**
 * Create the screen in the empty elements of `index.html` under `root`, replacing any earlier screen there.
 * The screen draws what it is given and decides nothing. It calls `onSeek` with the index of a step that is asked for.
 */
export function createScreen(root, { onSeek = () => {} } = {}) {
  const notice = root.querySelector("#notice");
  const banner = root.querySelector("#banner");
  const viewer = root.querySelector("#viewer");
  const speech = root.querySelector("#speech");
  const theme = createTheme(root.ownerDocument.documentElement);
  const header = createHeader(root.querySelector("#header"));
  const board = createBoard(root.querySelector("#board"));
  const card = createCard(root.querySelector("#card"));
  const scrubber = createScrubber(root.querySelector("#scrubber"), { onScrub: onSeek, onSeek: seekInView });
  const legend = createLegend(root.querySelector("#legend"));
  const feed = createFeed(root.querySelector("#feed"), { onSeek: seekInView });
  const scoreboard = createScoreboard(root.querySelector("#scoreboard"), { onSeek: seekInView });
  let reservedHeight = 0; // the pixels of the window's height that the board leaves to the other parts
  let windowWidth = innerWidth;

  /** Seek a step, and scroll to the board and the card. On a small screen, what was tapped may be far below them. */
  function seekInView(at) {
    onSeek(at);
    for (const id of ["#card", "#stage"]) root.querySelector(id).scrollIntoView({ block: "nearest" });
  }

  /**
   * Shrink the board until the card and the Play button are in view without scrolling.
   * The board does not grow back during play, since that would make the page jump.
   */
  function fitBoard() {
    const boxOf = (selector) => root.querySelector(selector)?.getBoundingClientRect();
    const bottom = Math.max(boxOf("#card")?.bottom ?? 0, boxOf(".transport")?.bottom ?? 0);
    const otherHeight = bottom + scrollY - boxOf("#stage").height;
    reservedHeight = Math.max(reservedHeight, Math.ceil(otherHeight) + 4);
    viewer.style.setProperty("--others", `${reservedHeight}px`);
  }

  const resizing = new ResizeObserver(() => {
    if (windowWidth !== innerWidth) {
      windowWidth = innerWidth;
      reservedHeight = 0;
    }
    requestAnimationFrame(fitBoard);
  });
  for (const id of ["#header", "#card", "#banner", "#speech"]) resizing.observe(root.querySelector(id));

  /** Show a message in place of the game. `extras` are elements to put below it, such as buttons. */
  function notify(words, { isError = false, extras = [] } = {}) {
    notice.hidden = false;
    viewer.hidden = true;
    notice.classList.toggle("error", isError);
    fill(notice, html("h1", {}, "Sokoban ladder"), html("p", { dir: "auto" }, words), extras);
  }

  return {
    notify,
    toggleDeadSquares: board.toggleDeadSquares,
    toggleTheme: theme.toggle,

    /** Keep the board's present room, also on a later screen under `root`. Parts that are added go out of view. */
    keepBoardSize: () => viewer.style.setProperty("--kept-others", `${reservedHeight}px`),

    /** Show a live page's state above the game, or in its place if there is no game. `offers` become buttons. */
    showState({ name, label, words, halted = false }, { hasGame = true, offers = [] } = {}) {
      const buttons = offers.map((offer) => html("button", { class: "primary", onclick: offer.run }, offer.label));
      root.dataset.state = name;
      viewer.classList.toggle("unranked", label === "no score");
      banner.hidden = !(hasGame && words);
      banner.classList.toggle("error", halted);
      fill(banner, !banner.hidden && [html("p", { dir: "auto" }, words), buttons]);
      if (!hasGame) notify(words, { isError: halted, extras: buttons });
      else if (label) header.setStatus(label);
    },

    /** Show the parts that are the same at every step of a game. */
    show(game) {
      notice.hidden = true;
      viewer.hidden = false;
      root.ownerDocument.title = `${game.policy} · Sokoban ladder`;
      speech.hidden = !game.levels.some((level) => level.turns.some((turn) => turn.say));
      for (const part of [header, scrubber, legend, scoreboard]) part.show(game);
      const around = root.querySelector("#header").offsetHeight + root.querySelector("#timeline").offsetHeight;
      viewer.style.setProperty("--around", `${around}px`);
    },

    /** Draw one step of the game that is shown, with `comment` on its card. */
    draw(game, step, comment, slideMs) {
      const aspectRatio = step.level.grid.columns / step.level.grid.rows;
      const isWide = aspectRatio > WIDE_RATIO;
      if (isWide !== viewer.classList.contains("wide")) reservedHeight = 0;
      viewer.classList.toggle("wide", isWide);
      viewer.style.setProperty("--wide", aspectRatio);
      board.draw(step, slideMs);
      fill(speech, step.turn?.say);
      card.draw(step, comment);
      scrubber.draw(step);
      feed.draw(game, step.at);
      scoreboard.draw(step);
    },
  };
}
