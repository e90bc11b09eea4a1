import { fill, html, svg } from "./dom.js";
import { hearKeys } from "./keys.js";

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
const command = (name, keys, run) => ({ name, keys, run });

function button({ name, keys, run }, label, attributes) {
  return html("button", { title: `${name} (${keyName(keys[0])})`, onclick: run, ...attributes }, label);
}

function listOf(commands) {
  const cap = (key) => html("kbd", {}, keyName(key));
  const row = ({ name, keys }) => [html("dt", {}, keys.map(cap)), html("dd", {}, name)];
  return html("dl", { class: "keys panel", popover: "auto", "aria-label": "Keys" }, commands.map(row));
}

/** Gives a button the picture of that name, and the name for those who cannot see it. */
function pictured(element, name) {
  if (element.getAttribute("aria-label") === name) return element;
  element.setAttribute("aria-label", name);
  return fill(element, svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: PICTURES[name] })));
}

/** The controls of a replay: its buttons, and the keys that it hears on `keyboard`. */
export function createControls(element, { keyboard, playhead, copyLink, toggleDeadSquares, toggleTheme }) {
  const back = [
    command("Previous marker", ["[", "p"], () => playhead.jumpMarker(-1)),
    command("Previous turn", ["shift+arrowleft"], () => playhead.jumpTurn(-1)),
    command("Previous move", ["arrowleft"], () => playhead.stepBy(-1)),
  ];
  const on = [
    command("Next move", ["arrowright"], () => playhead.stepBy(1)),
    command("Next turn", ["shift+arrowright"], () => playhead.jumpTurn(1)),
    command("Next marker", ["]", "n"], () => playhead.jumpMarker(1)),
  ];
  const play = command("Play or pause", [" ", "k"], () => playhead.togglePlaying());
  const dead = command("Dead squares", ["d"], () => deadButton.setAttribute("aria-pressed", toggleDeadSquares()));
  const copy = command("Copy a link to this tick", ["c"], copyLink);
  const theme = command("Light or dark", ["t"], toggleTheme);
  const help = command("These keys", ["?"], () => keyList.togglePopover());
  const commands = [
    play,
    ...back,
    ...on,
    command("The start", ["home"], () => playhead.stepBy(-Infinity)),
    command("The end", ["end"], () => playhead.stepBy(Infinity)),
    command("Faster", ["+", "="], () => playhead.changeSpeed(1)),
    command("Slower", ["-"], () => playhead.changeSpeed(-1)),
    command("The winning line of a lost level", ["w"], () => playhead.toggleLine()),
    command("Back to the game", ["escape"], goBack),
    dead,
    copy,
    theme,
    help,
  ];

  const transport = (it) => pictured(button(it), it.name);
  const playButton = button(play, null, { class: "primary" });
  const nextSpeed = () => playhead.changeSpeed(1, { wrap: true });
  const speedButton = html("button", { class: "speed", title: "Speed (+ and −)", onclick: nextSpeed });
  const deadButton = button(dead, "Dead squares", { "aria-pressed": false });
  const keyList = listOf(commands);
  const keysButton = button(help, "Keys", { onclick: undefined });
  keysButton.popoverTargetElement = keyList;
  const switches = [speedButton, deadButton, button(copy, "Link"), button(theme, "Theme"), keysButton];
  fill(
    element,
    html("div", { class: "transport" }, back.map(transport), playButton, on.map(transport)),
    html("div", { class: "switches" }, switches),
    keyList,
  );

  function goBack() {
    if (keyList.matches(":popover-open")) keyList.hidePopover();
    else playhead.leaveLine();
  }

  const byKey = new Map(commands.flatMap(({ keys, run }) => keys.map((key) => [key, run])));
  hearKeys(keyboard, byKey, { isOn: () => playhead.game });

  function draw() {
    const speed = `${playhead.speed}×`;
    pictured(playButton, playhead.playing ? "Pause" : "Play");
    if (speedButton.textContent !== speed) speedButton.textContent = speed;
  }

  draw();
  return { draw };
}
