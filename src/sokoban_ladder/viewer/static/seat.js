import { connect, serverIsUp } from "./connection.js";
import { LiveEpisode, NOT_ANSWERING, NO_SERVER } from "./live.js";
import { Turns } from "./turns.js";

const REGISTRATION = { policy: "a person", kind: "scripted", scripted: null, frames: true, may_return: true };
const PAGE_ID = crypto.getRandomValues(new Uint32Array(2)).join("-");
const NO_SEAT = "The server refused the seat: another player or tab has it, or the link is wrong.";

/** A person's seat at the server: taking it, keeping it, and what it is sent. It knows nothing of the page. */
export class Seat {
  episode = new LiveEpisode();
  turns;
  whyDisconnected = null;
  wasDisplaced = false; // by another page
  #connection = null;
  #watching = null;
  #returnsTo = null; // the id of the episode whose seat is ours
  #config;

  /** `onChange` hears of any change, and `onEpisode` of the episode whose seat is ours, or null if none is. */
  constructor({ url, onChange, onEpisode }) {
    this.#config = { url, onChange, onEpisode };
    this.turns = this.#newTurns();
  }

  /** Whether the seat is ours, or is being asked for. */
  get isWanted() {
    return this.#connection !== null;
  }

  /** Follows the game without the seat, to know whether that is still to be had. */
  watch() {
    const url = new URL(this.#config.url);
    url.pathname = url.pathname.replace(/player\/?$/, "global");
    const changed = (why) => {
      this.whyDisconnected = why;
      this.#config.onChange();
    };
    this.#watching = connect(url, {
      onMessage: (message) => {
        this.episode = this.episode.after(message);
        if (this.episode.hasResult) this.#watching.close();
        changed(null);
      },
      onLost: () => changed(NO_SERVER),
      onSilence: (isSilent) => this.#onSilence(isSilent),
    });
    this.#config.onChange();
  }

  /** Takes the seat, from another page too. Given an episode's id, it takes only that episode's. */
  take(episodeId = null) {
    const url = new URL(this.#config.url);
    url.searchParams.set("page", PAGE_ID); // the server may still hold the socket that this page lost
    const firstUrl = new URL(url);
    firstUrl.searchParams.set("here", "1"); // only when asked, or two pages would take it in turns
    this.#watching?.close();
    this.#connection?.close();
    [this.episode, this.turns] = [new LiveEpisode(), this.#newTurns()];
    [this.#returnsTo, this.whyDisconnected] = [episodeId, null];
    this.#connection = connect(url, {
      firstUrl,
      onSilence: (isSilent) => this.#onSilence(isSilent),
      onOpen: () => this.#connection.send({ ...REGISTRATION, episode: this.#returnsTo }),
      onMessage: (message) => this.#hear(message),
      onLost: (hadOpened) => this.#lost(hadOpened),
    });
    this.#config.onChange();
  }

  #newTurns() {
    return new Turns({ send: (answer) => this.#connection.send(answer), onChange: this.#config.onChange });
  }

  #leave(why) {
    this.#connection.close();
    this.turns.drop();
    [this.#connection, this.whyDisconnected] = [null, why];
  }

  #giveWay() {
    this.#leave(null);
    this.wasDisplaced = true;
    this.watch();
  }

  #onSilence(isSilent) {
    if (isSilent) this.turns.forgetTyped();
    if (this.whyDisconnected !== NO_SERVER) this.whyDisconnected = isSilent ? NOT_ANSWERING : null;
    this.#config.onChange();
  }

  #hear(message) {
    this.episode = this.episode.after(message);
    switch (message.type) {
      case "welcome":
        return this.turns.setLength(message.turn_moves);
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
        if (this.#returnsTo !== this.episode.id) this.#config.onEpisode((this.#returnsTo = this.episode.id));
        if (this.episode.hasResult || this.episode.noResult) this.#leave(null);
        break;
      default:
        return;
    }
    this.#config.onChange();
  }

  async #lost(hadOpened) {
    const connection = this.#connection;
    this.turns.drop();
    // Only a seat that was ours is asked for again: any other may be meant for another player.
    if (!this.#returnsTo) connection.close();
    const why = !hadOpened && (await serverIsUp(this.#config.url)) ? NO_SEAT : NO_SERVER;
    if (connection !== this.#connection || connection.isOpen() || why === this.whyDisconnected) return;
    if (this.#returnsTo && why === NO_SERVER) this.whyDisconnected = why;
    else if (this.#returnsTo) this.#giveWay();
    else this.#leave(why);
    this.#config.onChange();
  }
}
