// This module follows a running game from the server's messages, for the spectator's page and the player's page.

import { figure } from "./words.js";

/** Return why the page of a running game has no link to share. */
export const whyNoLink = () => "This page ends with its game. To share the game, send its replay once it is over.";

export const NOT_ANSWERING = "The game's server is not answering. It may have been suspended.";
export const NO_SERVER = "The game's server has stopped, or cannot be reached.";
export const WRONG_LINK = "This link lacks the game's token. Open the whole link that “sokoban play” printed.";

const OVER_SPEND_LIMIT = "The player reached its spend limit, so the turns from then on are not the model's.";

/** A `LiveEpisode` is an episode as far as the server's messages have described it. */
export class LiveEpisode {
  id = null;
  presentation = null; // null until the game begins
  noResult = null; // the server's reason, if the episode ended with no score
  savedIn = null; // the folder in which a person's finished game was saved
  #updateCount = 0;

  /** Return whether the episode has ended and its analysis has arrived. */
  get hasResult() {
    return Boolean(this.presentation?.endRule);
  }

  get isOverSpendLimit() {
    return this.presentation.levels.some((level) => level.turns.some((turn) => turn.misses?.includes("spend_limit")));
  }

  /** Return whether the last level has ended. The result may still be to come. */
  get isPlayedOut() {
    const { levels, tiers } = this.presentation;
    return levels.length === tiers.length && levels.at(-1).outcome !== "running";
  }

  /** Apply a message from the server. Return this episode, or a new one if the server has gone on to another. */
  after(message) {
    if (message.type === "inconclusive") this.noResult = message.reason;
    if (message.type !== "updates") return this;
    if (this.id && this.id !== message.episode) return new LiveEpisode().after(message);
    this.id = message.episode;
    // After a reconnection the server starts again from the first update.
    const newUpdates = message.updates.slice(this.#updateCount - message.first);
    for (const update of newUpdates) this.#apply(update);
    return this;
  }

  #apply({ presentation, savedIn, head, start, level, turn }) {
    const levels = this.presentation?.levels ?? [];
    if (start) levels.push({ ...start, turns: [] });
    if (turn) {
      const current = levels.at(-1);
      Object.assign(current, level);
      current.turns.push(turn);
    }
    this.presentation = presentation ?? { ...head, levels };
    this.savedIn = savedIn;
    this.#updateCount += 1;
  }
}

/** Return the sentences that say how an episode ended, with its score and where it is saved. */
function resultWords(episode) {
  const { score, endRule } = episode.presentation;
  const ending = endRule === "ladderComplete" ? "is over" : "was stopped";
  const sentences = [`The episode ${ending}, with ${figure(score.total)} points.`];
  if (episode.savedIn) sentences.push(`It is saved in ${episode.savedIn}: open replay.html there to see it again.`);
  if (episode.isOverSpendLimit) sentences.push(OVER_SPEND_LIMIT);
  return sentences.join(" ");
}

/**
 * Return the state of a live page: its `name`, a `label` to put under the score, and any `words` for the banner.
 * The state is `halted` if the game is not going on, and `isUnfinished` if the game is unlikely ever to go on.
 * `whyDisconnected` is null while the connection is good, and `whyWaiting` is shown until the game begins.
 */
export function stateOf(episode, { whyDisconnected, whyWaiting, isLookingBack }) {
  if (episode.hasResult) return { name: "over", words: resultWords(episode) };
  if (episode.noResult) {
    const words = `The episode ended with no score: ${episode.noResult}.`;
    return { name: "over", label: "no score", words, halted: true, isUnfinished: true };
  }
  if (whyDisconnected) {
    const mayResume = whyDisconnected === NOT_ANSWERING;
    const label = mayResume ? "not answering" : "disconnected";
    return { name: "disconnected", label, words: whyDisconnected, halted: true, isUnfinished: !mayResume };
  }
  if (!episode.presentation) return { name: "waiting", words: whyWaiting };
  if (episode.isPlayedOut && !isLookingBack) {
    return { name: "analysing", label: "analysing", words: "The game is over. Analysing it…" };
  }
  const words = episode.isOverSpendLimit ? OVER_SPEND_LIMIT : undefined;
  if (isLookingBack) return { name: "looking-back", label: "looking back", words };
  return { name: "playing", label: "live", words };
}
