// This module draws the header, which says who plays which game and with what score.

import { fill, html } from "./dom.js";
import { caveats, figure } from "./words.js";

/** Create the header in `element`. */
export function createHeader(element) {
  const underScore = html("p", { class: "perfect" });

  return {
    show(game) {
      const { policy, alias, variant, seed, score, perfectScore, live } = game;
      const about = [`${alias}, the blue cog · `, html("bdi", {}, variant), seed && ` · seed ${seed}`];
      const notes = caveats(game);
      fill(
        element,
        html("h1", { class: "policy", dir: "auto" }, policy),
        html("strong", { class: "score" }, figure(score.total)),
        html("p", { class: "about" }, about),
        fill(underScore, live ? "live" : `of a perfect ${figure(perfectScore)}`),
        notes.length > 0 && html("p", { class: "caveats" }, notes.join(" ")),
      );
    },

    /** Put a few words under the score, until the next `show`. */
    setStatus: (words) => fill(underScore, words),
  };
}
