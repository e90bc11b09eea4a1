import { fill, html } from "./dom.js";
import { figure } from "./words.js";

/** The header: who plays what, and the score. */
export function createHeader(element) {
  const underScore = html("p", { class: "perfect" });

  return {
    show({ policy, alias, variant, seed, score, perfectScore, live }) {
      const about = [`${alias}, the blue cog · `, html("bdi", {}, variant), seed && ` · seed ${seed}`];
      fill(
        element,
        html("h1", { class: "policy", dir: "auto" }, policy),
        html("strong", { class: "score" }, figure(score.total)),
        html("p", { class: "about" }, about),
        fill(underScore, live ? "live" : `of a perfect ${figure(perfectScore)}`),
      );
    },

    /** Puts a few words under the score, until the next `show`. */
    setStatus: (words) => fill(underScore, words),
  };
}
