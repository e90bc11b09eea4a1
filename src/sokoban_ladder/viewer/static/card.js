import { fill, html } from "./dom.js";
import { icon } from "./icons.js";

function placeWords({ level, turn, tick, moves, movesLeft, onLine }) {
  const when = onLine ? [`from tick ${tick}`] : [turn && `turn ${turn.number}`, `tick ${tick}`];
  const left = movesLeft < 0 ? `${-movesLeft} over` : `${movesLeft} left`;
  return [`Level ${level.index + 1}`, ...when, `move ${moves}, ${left}`].filter(Boolean).join(" · ");
}

/** The card beside the board: where a step is, what is said of it, and what can be done there. */
export function createCard(element) {
  const place = html("p", { class: "place", dir: "ltr" });
  const title = html("h2", { class: "headline" });
  const text = html("p", { class: "detail" });
  const buttons = html("div", { class: "actions" });
  fill(element, place, title, text, buttons).tabIndex = -1;

  return {
    /** Each of `actions` is a button's `label` and `key`, and what it is to `run`. The first stands out unless `plain`. */
    draw(step, { kind = "", headline, detail, actions = [] }) {
      element.dataset.kind = kind;
      fill(place, placeWords(step));
      fill(title, icon(kind), html("span", {}, headline));
      fill(text, detail);
      const focused = element.contains(document.activeElement) && document.activeElement;
      const said = focused.textContent;
      // Buttons are reused, so that one keeps its focus, and its click, while the game plays.
      while (buttons.children.length > actions.length) buttons.lastChild.remove();
      actions.forEach(({ label, key, plain, run }, n) => {
        const button = buttons.children[n] ?? buttons.appendChild(html("button"));
        const words = key ? `${label} (${key})` : label;
        if (button.textContent !== words) button.textContent = words;
        button.classList.toggle("primary", !n && !plain);
        button.onclick = run;
      });
      // If its button has gone or now does something else, the focus goes to the first.
      if (focused && focused !== element && (!focused.isConnected || focused.textContent !== said)) (buttons.firstChild ?? element).focus();
    },
  };
}
