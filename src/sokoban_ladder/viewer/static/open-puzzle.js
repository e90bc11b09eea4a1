// This module starts the page of a puzzle, which shows what the player did beside the solver's best.
// All the puzzles of a folder share this page. Each has its data in a script, which even a page on disk may load.

import { WRITE_DELAY_MS, replaceAddress } from "./address.js";
import { fill, html } from "./dom.js";
import { listenForKeys } from "./input.js";
import { ownWordsNote } from "./own-words.js";
import { createSide } from "./puzzle-side.js";
import { createTheme } from "./theme.js";
import { counted } from "./words.js";

const SLIDE_MS = 160;
const WIDE_RATIO = 2; // a board whose width is over this many times its height gets the wide layout
const root = document.getElementById("notice");
const SAMPLE_FOLDER = /^[a-z_]+-[0-9a-f]+(\.[0-9]+)?$/; // such as "puzzle-7" or "puzzle-7.2"

function puzzleHeader(puzzle, reportUrl) {
  const warning = "This page has the player's own words, which may reveal the prompt.";
  return html(
    "header",
    {},
    reportUrl && html("a", { class: "back", href: reportUrl }, "← The report"),
    html("h1", { class: "policy" }, `${puzzle.name}: `, html("bdi", {}, puzzle.policy)),
    html("p", { class: "about" }, puzzle.about, puzzle.picture && " · asked as the picture below"),
    puzzle.private && html("p", { class: "caveats" }, warning),
  );
}

function pictureFigure(url) {
  const words = "The picture that the player got";
  const picture = html("img", { class: "picture", src: url, alt: words });
  return html("figure", { class: "panel" }, html("figcaption", {}, words), picture);
}

/** Return the button for the attempt with this title, such as "Attempt 2: fatal push". A phone omits the outcome. */
function attemptButton(title, isGraded, onclick) {
  const [name, outcome] = title.split(": ");
  const outcomeWords = outcome && html("span", { class: "outcome" }, `: ${outcome}`);
  return html("button", { onclick }, name, outcomeWords, isGraded && " (graded)");
}

/** Return the bar's words at `move`. They describe `answer`, and past its end `longest`, the side with most moves. */
function placeWords(move, answer, longest) {
  if (move === 0) return "The start";
  const side = move <= answer.lastMove ? answer : longest;
  const place = `Move ${move} of ${side.lastMove}`;
  if (side !== answer && answer.lastMove > 0) {
    return `${place} in the solver's line; the answer ended after ${counted(answer.lastMove, "move")}`;
  }
  return side.faultAt(move) ? `${place}: ${side.faultAt(move)}` : place;
}

/**
 * Show a puzzle. One of the player's attempts is in view at a time, and at first the last, which is the graded one.
 * `reportUrl` is a link back, and `transcriptIn` is the folder that has the words which the page leaves out.
 */
function show(puzzle, { reportUrl, transcriptIn = null } = {}) {
  // Every release has titled the attempts in this way, and put them first.
  const attemptCount = Math.max(1, puzzle.sides.filter((side) => side.title.startsWith("Attempt ")).length);
  const graded = attemptCount - 1;
  const sides = puzzle.sides.map((side, index) =>
    createSide(index === graded ? { opensAt: puzzle.opensAt, ...side } : side, seek, index > graded),
  );
  const attempts = sides.slice(0, attemptCount);
  const tabs = attempts.map(({ title }, index) => attemptButton(title, index === graded, () => choose(index)));
  const slider = html("input", { type: "range", min: 0, "aria-label": "Move" });
  const place = html("output");
  const playButton = html("button", { class: "primary", onclick: togglePlaying });
  const faultButton = html("button", { onclick: () => seek(inView[0].firstFault) }, "First fault");
  let attempt = graded;
  let inView = []; // the attempt, and then the solver's sides
  let longest = null; // the one of those that has the most moves
  let move = 0;
  let playTimer = 0; // not 0 while playing
  let addressTimer = 0;

  /** Bring the attempt with this index into view, after `target` moves or else at its first fault. */
  function choose(index, target = attempts[index].firstFault) {
    attempt = index;
    inView = [attempts[index], ...sides.slice(attemptCount)];
    longest = inView.reduce((best, side) => (side.lastMove > best.lastMove ? side : best));
    attempts.forEach((side, number) => {
      side.element.classList.toggle("set-aside", number !== index);
      tabs[number].setAttribute("aria-pressed", number === index);
    });
    slider.max = longest.lastMove;
    faultButton.hidden = !attempts[index].firstFault;
    seek(target);
  }

  /** Show the sides in view after `target` moves, and go on from there if `playing`. */
  function seek(target, { playing = false } = {}) {
    const before = move;
    move = Math.max(0, Math.min(longest.lastMove, target));
    clearTimeout(playTimer);
    playTimer = 0;
    if (playing && move < longest.lastMove) playTimer = setTimeout(() => seek(move + 1, { playing }), 1.5 * SLIDE_MS);
    const slideMs = Math.abs(move - before) === 1 ? SLIDE_MS : 0;
    for (const side of inView) side.draw(move, slideMs);
    slider.value = move;
    place.value = `${attemptCount > 1 ? `Attempt ${attempt + 1} · ` : ""}${placeWords(move, inView[0], longest)}`;
    playButton.textContent = playTimer ? "Pause" : "Play";
    clearTimeout(addressTimer);
    if (!playTimer) addressTimer = setTimeout(writeAddress, WRITE_DELAY_MS, location.hash);
  }

  /** Put the place into the address, unless its hash is no longer `knownHash` and so is about to be followed. */
  function writeAddress(knownHash) {
    if (location.hash !== knownHash) return;
    const url = new URL(location.href);
    url.hash = attemptCount > 1 ? `attempt=${attempt + 1}&tick=${move}` : `tick=${move}`;
    replaceAddress(history, url.href);
  }

  function followAddress() {
    const parameters = new URLSearchParams(location.hash.slice(1));
    const [number, tick] = ["attempt", "tick"].map((name) => Number.parseInt(parameters.get(name), 10));
    choose(attempts[number - 1] ? number - 1 : graded, Number.isNaN(tick) ? undefined : tick);
  }

  function togglePlaying() {
    if (playTimer) seek(move);
    else seek(move < longest.lastMove ? move + 1 : 0, { playing: true });
  }

  const stepBack = () => seek(move - 1);
  const stepForward = () => seek(move + 1);
  slider.oninput = () => seek(Number(slider.value));
  const controls = [
    html("button", { onclick: stepBack }, "Back"),
    playButton,
    html("button", { onclick: stepForward }, "Next"),
    faultButton,
    slider,
    place,
  ];

  const { columns, rows } = sides[0].grid;
  const page = html(
    "main",
    { id: "puzzle", class: columns > WIDE_RATIO * rows ? "wide" : undefined },
    puzzleHeader(puzzle, reportUrl),
    attemptCount > 1 && html("div", { class: "attempts", role: "group", "aria-label": "Attempts" }, tabs),
    html("div", { class: "sides" }, sides.map((side) => side.element)),
    sides.some((side) => side.lastMove > 0) && html("nav", { class: "panel" }, controls),
    puzzle.picture && pictureFigure(puzzle.picture),
    puzzle.hidesWords && ownWordsNote(transcriptIn, puzzle.copiedFrom),
  );
  page.style.setProperty("--columns", columns);
  document.title = `${puzzle.name} · ${puzzle.policy}`;
  root.replaceWith(page);
  const keys = {
    arrowleft: stepBack,
    arrowright: stepForward,
    home: () => seek(0),
    end: () => seek(longest.lastMove),
    " ": togglePlaying,
  };
  listenForKeys(document, new Map(Object.entries(keys)));
  for (const side of attempts) side.draw(side.firstFault, 0); // a printed page has them all
  addEventListener("hashchange", followAddress);
  followAddress();
}

function showMissing() {
  const link = html("a", { href: "report.html" }, "The report");
  fill(root, html("p", {}, "There is no such puzzle here. ", link, " lists them."));
}

/**
 * Load and show the puzzle whose files are in the folder `puzzles/<sampleFolder>`.
 * The second argument says what holds for every puzzle of the folder.
 */
function load(sampleFolder, { hidesWords, hasPictures }) {
  if (!SAMPLE_FOLDER.test(sampleFolder ?? "")) {
    showMissing();
    return;
  }
  const folder = `puzzles/${sampleFolder}`;
  const picture = hasPictures && `${folder}/picture.png`;
  const links = { reportUrl: `report.html#${sampleFolder}`, transcriptIn: folder };
  const onload = () => (window.puzzle ? show({ ...window.puzzle, hidesWords, picture }, links) : showMissing());
  document.head.append(html("script", { src: `${folder}/puzzle.js`, onload, onerror: showMissing }));
}

createTheme(document.documentElement);
// A page has either one whole puzzle in it, or what a folder's puzzles have in common.
const embedded = JSON.parse(document.getElementById("presentation")?.textContent ?? "{}");
if (embedded.sides) show(embedded, { reportUrl: embedded.reportUrl });
else load(new URLSearchParams(location.search).get("task"), embedded);
