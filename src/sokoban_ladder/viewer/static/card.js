// This module draws the card beside the board, which describes the step that is shown and offers buttons.

import { fill, html } from "./dom.js";
import { icon } from "./icons.js";

/** Return where a step is in the game, such as "Level 1 · turn 2 · tick 25 · move 25, 175 left". */
function placeWords({ level, turn, tick, moves, movesLeft, onLine }) {
  const parts = [`Level ${level.index + 1}`];
  if (onLine) {
    parts.push(`from tick ${tick}`);
  } else {
    if (turn) parts.push(`turn ${turn.number}`);
    parts.push(`tick ${tick}`);
  }
  const left = movesLeft < 0 ? `${-movesLeft} over` : `${movesLeft} left`;
  parts.push(`move ${moves}, ${left}`);
  return parts.join(" · ");
}

/** Create the card in `element`. */
export function createCard(element) {
  const place = html("p", { class: "place", dir: "ltr" });
  const title = html("h2", { class: "headline" });
  const text = html("p", { class: "detail" });
  const buttons = html("div", { class: "actions" });
  fill(element, place, title, text, buttons);
  element.tabIndex = -1;

  /** Draw a button for each action. Buttons are reused, so that they keep their focus and clicks during play. */
  function drawButtons(actions) {
    while (buttons.children.length > actions.length) buttons.lastChild.remove();
    actions.forEach(({ label, key, plain, run }, index) => {
      const button = buttons.children[index] ?? buttons.appendChild(html("button"));
      const words = key ? `${label} (${key})` : label;
      if (button.textContent !== words) button.textContent = words;
      button.classList.toggle("primary", index === 0 && !plain);
      button.onclick = run;
    });
  }

  return {
    /**
     * Draw the comment on a step.
     * Each of `actions` has a button's `label`, its `key` and a function to `run`. The first stands out unless `plain`.
     */
    draw(step, { kind = "", headline, detail, actions = [] }) {
      element.dataset.kind = kind;
      fill(place, placeWords(step));
      fill(title, icon(kind), html("span", {}, headline));
      fill(text, detail);
      const focusedButton = buttons.contains(document.activeElement) ? document.activeElement : null;
      const labelBefore = focusedButton?.textContent;
      drawButtons(actions);
      // If the focused button has gone or now does something else, the focus goes to the first button.
      if (focusedButton && (!focusedButton.isConnected || focusedButton.textContent !== labelBefore)) {
        (buttons.firstChild ?? element).focus();
      }
    },
  };
}
