// This module takes and keeps a person's seat at the game's server.

import { connect, serverIsUp } from "./connection.js";
import { LiveEpisode, NOT_ANSWERING, NO_SERVER, WRONG_LINK } from "./live.js";
import { Turns } from "./turns.js";

/** A person plays under this name. */
export const PERSON = "a person";

const REGISTRATION = { policy: PERSON, kind: "scripted", scripted: null, frames: true, may_return: true };
const PAGE_ID = crypto.getRandomValues(new Uint32Array(2)).join("-");
const NO_SEAT = "The server refused the seat: another player or tab has it, or the link is wrong.";

/** A `Seat` holds a person's connection to the server, and the game as it has arrived. It knows nothing of the page. */
export class Seat {
  episode = new LiveEpisode();
  turns;
  whyDisconnected = null;
  wasDisplaced = false; // whether another page took the seat from this one
  #connection = null; // the player's connection, while the seat is ours or is being asked for
  #spectatorConnection = null;
  #ourEpisodeId = null; // the episode whose seat is ours
  #config;

  /**
   * Create a seat that is not yet taken. `onChange` is called after any change.
   * `onEpisode` is called with the id of the episode whose seat is ours, or with null if the seat is refused.
   */
  constructor({ url, onChange, onEpisode }) {
    this.#config = { url, onChange, onEpisode };
    this.turns = this.#newTurns();
  }

  /** Return whether the seat is ours, or is being asked for. */
  get isWanted() {
    return this.#connection !== null;
  }

  /** Follow the game as a spectator, to learn whether the seat is still free. */
  watch() {
    const url = new URL(this.#config.url);
    url.pathname = url.pathname.replace(/player\/?$/, "global");
    const setDisconnected = (reason) => {
      this.whyDisconnected = reason;
      this.#config.onChange();
    };
    this.#spectatorConnection = connect(url, {
      onMessage: (message) => {
        this.episode = this.episode.after(message);
        if (this.episode.hasResult) this.#spectatorConnection.close();
        setDisconnected(null);
      },
      onLost: async (hadOpened) => {
        const wasRefused = !hadOpened && (await serverIsUp(url));
        const isOutdated = this.isWanted || this.#spectatorConnection.isOpen();
        if (!isOutdated) setDisconnected(wasRefused ? WRONG_LINK : NO_SERVER);
      },
      onSilence: (isSilent) => this.#onSilence(isSilent),
    });
    this.#config.onChange();
  }

  /** Take the seat, even from another page. If `episodeId` is given, take only that episode's seat. */
  take(episodeId = null) {
    const url = new URL(this.#config.url);
    url.searchParams.set("page", PAGE_ID); // the server may still hold the socket that this page lost
    const firstUrl = new URL(url);
    // Only the first connection displaces another page. If reconnections did, two pages would take turns for ever.
    firstUrl.searchParams.set("here", "1");
    this.#spectatorConnection?.close();
    this.#connection?.close();
    this.episode = new LiveEpisode();
    this.turns = this.#newTurns();
    this.#ourEpisodeId = episodeId;
    this.whyDisconnected = null;
    this.#connection = connect(url, {
      firstUrl,
      onSilence: (isSilent) => this.#onSilence(isSilent),
      onOpen: () => this.#connection.send({ ...REGISTRATION, episode: this.#ourEpisodeId }),
      onMessage: (message) => this.#onMessage(message),
      onLost: (hadOpened) => this.#onLost(hadOpened),
    });
    this.#config.onChange();
  }

  #newTurns() {
    return new Turns({ send: (answer) => this.#connection.send(answer), onChange: this.#config.onChange });
  }

  /** Give up the seat. `reason` is shown to the person, and is null if nothing went wrong. */
  #leave(reason) {
    this.#connection.close();
    this.turns.forgetQuestion();
    this.#connection = null;
    this.whyDisconnected = reason;
  }

  /** Leave the seat to the page that took it, and watch from now on. */
  #giveWay() {
    this.#leave(null);
    this.wasDisplaced = true;
    this.watch();
  }

  #onSilence(isSilent) {
    if (isSilent) this.turns.interrupt();
    if (this.whyDisconnected !== NO_SERVER) this.whyDisconnected = isSilent ? NOT_ANSWERING : null;
    this.#config.onChange();
  }

  #onMessage(message) {
    this.episode = this.episode.after(message);
    switch (message.type) {
      case "welcome":
        return this.turns.setMovesPerTurn(message.turn_moves);
      case "observation":
        return this.turns.ask(message);
      case "displaced":
        return this.#giveWay();
      case "refused":
        this.#leave(`The server refused the seat: ${message.reason}.`);
        this.#config.onEpisode(null);
        break;
      case "updates":
      case "inconclusive":
        this.whyDisconnected = null;
        if (this.#ourEpisodeId !== this.episode.id) {
          this.#ourEpisodeId = this.episode.id;
          this.#config.onEpisode(this.#ourEpisodeId);
        }
        if (this.episode.hasResult || this.episode.noResult) this.#leave(null);
        break;
      default:
        return;
    }
    this.#config.onChange();
  }

  /** Find out why the connection was lost, and then wait for the server, give way to another page, or leave. */
  async #onLost(hadOpened) {
    const connection = this.#connection;
    this.turns.interrupt();
    this.turns.forgetQuestion();
    // Only a seat that was ours is asked for again, since any other may be meant for another player.
    if (!this.#ourEpisodeId) connection.close();
    const wasRefused = !hadOpened && (await serverIsUp(this.#config.url));
    const reason = wasRefused ? NO_SEAT : NO_SERVER;
    const isOutdated = connection !== this.#connection || connection.isOpen();
    if (isOutdated || reason === this.whyDisconnected) return;
    if (!this.#ourEpisodeId) this.#leave(reason);
    else if (wasRefused) this.#giveWay();
    else this.whyDisconnected = reason;
    this.#config.onChange();
  }
}
