// This module makes a replay's buttons and keyboard shortcuts.

import { fill, html, svg } from "./dom.js";
import { listenForKeys } from "./input.js";

const PICTURES = {
  "Previous marker": "M11 6v12l-7-6zM18 7l4 5-4 5-4-5z",
  "Previous turn": "M12 6v12l-8-6zM20 6v12l-8-6z",
  "Previous move": "m14 5 2 2-5 5 5 5-2 2-7-7z",
  Play: "M8 5v14l11-7z",
  Pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  "Next move": "M10 5 8 7l5 5-5 5 2 2 7-7z",
  "Next turn": "M12 6v12l8-6zM4 6v12l8-6z",
  "Next marker": "M13 6v12l7-6zM6 7l4 5-4 5-4-5z",
};
const KEY_NAMES = {
  " ": "Space",
  arrowleft: "←",
  arrowright: "→",
  "shift+arrowleft": "Shift+←",
  "shift+arrowright": "Shift+→",
  escape: "Esc",
};

const keyName = (key) => KEY_NAMES[key] ?? key[0].toUpperCase() + key.slice(1);

/** Return a command: its name, the keys that run it, and the function that they run. */
const command = (name, keys, run) => ({ name, keys, run });

/** Return a button that runs a command, with the command's name and first key as its tooltip. */
function button({ name, keys, run }, label, attributes) {
  return html("button", { title: `${name} (${keyName(keys[0])})`, onclick: run, ...attributes }, label);
}

/** Return the popover that lists every command with its keys. */
function keyListOf(commands) {
  const keycap = (key) => html("kbd", {}, keyName(key));
  const row = ({ name, keys }) => [html("dt", {}, keys.map(keycap)), html("dd", {}, name)];
  return html("dl", { class: "keys panel", popover: "auto", "aria-label": "Keys" }, commands.map(row));
}

/** Give a button the picture called `name`, and that name for screen readers. Return the button. */
function setPicture(element, name) {
  if (element.getAttribute("aria-label") === name) return element;
  element.setAttribute("aria-label", name);
  return fill(element, svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: PICTURES[name] })));
}

/** Create a replay's buttons in `element`, and listen for their keys on `keyboard`. */
export function createControls(element, { keyboard, playhead, copyLink, toggleDeadSquares, toggleTheme }) {
  const backward = [
    command("Previous marker", ["[", "p"], () => playhead.jumpMarker(-1)),
    command("Previous turn", ["shift+arrowleft"], () => playhead.jumpTurn(-1)),
    command("Previous move", ["arrowleft"], () => playhead.stepBy(-1)),
  ];
  const forward = [
    command("Next move", ["arrowright"], () => playhead.stepBy(1)),
    command("Next turn", ["shift+arrowright"], () => playhead.jumpTurn(1)),
    command("Next marker", ["]", "n"], () => playhead.jumpMarker(1)),
  ];
  const play = command("Play or pause", [" ", "k"], () => playhead.togglePlaying());
  const deadSquares = command("Dead squares", ["d"], () => {
    deadSquaresButton.setAttribute("aria-pressed", toggleDeadSquares());
  });
  const copy = command("Copy a link to this tick", ["c"], copyLink);
  const theme = command("Light or dark", ["t"], toggleTheme);
  const help = command("These keys", ["?"], () => keyList.togglePopover());
  const commands = [
    play,
    ...backward,
    ...forward,
    command("The start", ["home"], () => playhead.stepBy(-Infinity)),
    command("The end", ["end"], () => playhead.stepBy(Infinity)),
    command("Faster", ["+", "="], () => playhead.changeSpeed(1)),
    command("Slower", ["-"], () => playhead.changeSpeed(-1)),
    command("The winning line of a lost level", ["w"], () => playhead.toggleLine()),
    command("Back to the game", ["escape"], goBack),
    deadSquares,
    copy,
    theme,
    help,
  ];

  const pictureButton = (jump) => setPicture(button(jump), jump.name);
  const playButton = button(play, null, { class: "primary" });
  const nextSpeed = () => playhead.changeSpeed(1, { wrap: true });
  const speedButton = html("button", { class: "speed", title: "Speed (+ and −)", onclick: nextSpeed });
  const deadSquaresButton = button(deadSquares, "Dead squares", { "aria-pressed": false });
  const keyList = keyListOf(commands);
  const keysButton = button(help, "Keys", { onclick: undefined }); // the browser opens the popover itself
  keysButton.popoverTargetElement = keyList;
  const switches = [speedButton, deadSquaresButton, button(copy, "Link"), button(theme, "Theme"), keysButton];
  fill(
    element,
    html("div", { class: "transport" }, backward.map(pictureButton), playButton, forward.map(pictureButton)),
    html("div", { class: "switches" }, switches),
    keyList,
  );

  /** Close the list of keys if it is open, or else leave the winning line. */
  function goBack() {
    if (keyList.matches(":popover-open")) keyList.hidePopover();
    else playhead.leaveLine();
  }

  const byKey = new Map(commands.flatMap(({ keys, run }) => keys.map((key) => [key, run])));
  listenForKeys(keyboard, byKey, { isEnabled: () => playhead.game });

  /** Show the playhead's speed, and whether it is playing. */
  function draw() {
    const speed = `${playhead.speed}×`;
    setPicture(playButton, playhead.playing ? "Pause" : "Play");
    if (speedButton.textContent !== speed) speedButton.textContent = speed;
  }

  draw();
  return { draw };
}
