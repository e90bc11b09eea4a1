// What the two pages of a running game share: what the server has told them, and the state that follows.

import { figure } from "./words.js";

export const whyNoLink = () => "This page ends with its game. To share the game, send its replay once it is over.";

export const NOT_ANSWERING = "The game's server is not answering. It may have been suspended.";
export const NO_SERVER = "The game's server has stopped, or cannot be reached.";

const OVER_ITS_LIMIT = "The player reached its spend limit, so the turns from then on are not the model's.";

/** One episode, as far as the server's messages have told it. */
export class LiveEpisode {
  id = null;
  presentation = null; // null until the game begins
  noResult = null; // the server's reason, if the episode ended with no score
  savedIn = null;
  #seen = 0;

  get hasResult() {
    return Boolean(this.presentation?.endRule);
  }

  get isOverItsLimit() {
    return this.presentation.levels.some((level) => level.turns.some((turn) => turn.misses?.includes("spend_limit")));
  }

  get isPlayedOut() {
    const { levels, tiers } = this.presentation;
    return levels.length === tiers.length && levels.at(-1).outcome !== "running";
  }

  /** The episode after a message: this one, or a new one if the server has gone on to another. */
  after(message) {
    if (message.type === "inconclusive") this.noResult = message.reason;
    if (message.type !== "updates") return this;
    if (this.id && this.id !== message.episode) return new LiveEpisode().after(message);
    this.id = message.episode;
    // After a reconnection the server starts again from the first update.
    for (const update of message.updates.slice(this.#seen - message.first)) this.#apply(update);
    return this;
  }

  #apply({ presentation, savedIn, head, start, level, turn }) {
    const levels = this.presentation?.levels ?? [];
    if (start) levels.push({ ...start, turns: [] });
    if (turn) Object.assign(levels.at(-1), level).turns.push(turn);
    this.presentation = presentation ?? { ...head, levels };
    this.savedIn = savedIn;
    this.#seen += 1;
  }
}

function resultWords({ presentation: { score, endRule }, savedIn }) {
  const how = endRule === "ladderComplete" ? "is over" : "was stopped";
  const saved = savedIn ? ` It is saved in ${savedIn}: open replay.html there to see it again.` : "";
  return `The episode ${how}, with ${figure(score.total)} points.${saved}`;
}

/**
 * The one state that a page is in: its `name`, a `label` for under the score, and any `words` to say.
 * It is `halted` if the game that is shown is not going on, and `isUnfinished` if it is not likely to.
 * `whyDisconnected` is null while all is well, and `whyWaiting` is said until the game begins.
 */
export function stateOf(episode, { whyDisconnected, whyWaiting, isLookingBack }) {
  if (episode.hasResult) return { name: "over", words: `${resultWords(episode)}${episode.isOverItsLimit ? ` ${OVER_ITS_LIMIT}` : ""}` };
  if (episode.noResult) {
    return { name: "over", label: "no score", words: `The episode ended with no score: ${episode.noResult}.`, halted: true, isUnfinished: true };
  }
  const label = whyDisconnected === NOT_ANSWERING ? "not answering" : "disconnected";
  if (whyDisconnected) return { name: "disconnected", label, words: whyDisconnected, halted: true, isUnfinished: whyDisconnected !== NOT_ANSWERING };
  if (!episode.presentation) return { name: "waiting", words: whyWaiting };
  if (episode.isPlayedOut && !isLookingBack) return { name: "analysing", label: "analysing", words: "The game is over. Analysing it…" };
  const words = episode.isOverItsLimit ? OVER_ITS_LIMIT : undefined;
  return isLookingBack ? { name: "looking-back", label: "looking back", words } : { name: "playing", label: "live", words };
}
