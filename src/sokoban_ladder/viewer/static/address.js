// This module keeps the page's address and the playhead in step, so that a link can name a moment of a game.

/** The address is written after a rest of this many milliseconds, since browsers limit how often it may change. */
export const WRITE_DELAY_MS = 150;

/** Change a page's address to `href`, and add nothing to its `history`. */
export function replaceAddress(history, href) {
  try {
    history.replaceState(null, "", href);
  } catch {
    // A sandboxed frame may have no address to change.
  }
}

/**
 * Return the step that a link names, or the nearest one.
 * A level starts on the tick that ended the level before, so a tick alone can name two steps.
 */
function findStep({ steps }, tick, levelNumber) {
  const exact = steps.find((step) => step.tick === tick && step.level.index + 1 === levelNumber);
  return exact ?? steps.find((step) => step.tick >= tick) ?? steps.at(-1);
}

/** Create the address of the window `view`. The hash records the playhead's place, and a new hash moves it. */
export function createAddress(view, { playhead }) {
  const { location, history } = view;
  const hashParameters = () => new URLSearchParams(location.hash.slice(1));
  let knownHash = location.hash;
  let timer = 0;

  /** Return a link to the step that is shown. */
  function link() {
    const { step, line } = playhead.place;
    const startsLaterLevel = step.at > 0 && step.at === step.level.first;
    const place = {
      tick: step.tick,
      level: startsLaterLevel ? step.level.index + 1 : undefined,
      line,
      turn: step.isBeforeTurn ? "next" : undefined,
    };
    const parameters = hashParameters();
    for (const [name, value] of Object.entries(place)) {
      if (value === undefined) parameters.delete(name);
      else parameters.set(name, value);
    }
    const url = new URL(location.href);
    url.hash = parameters;
    return url.href;
  }

  function replace(href) {
    replaceAddress(history, href);
    knownHash = location.hash;
  }

  function write() {
    // If the hash was changed from outside, its `hashchange` event is still to come and must find it unchanged.
    if (location.hash === knownHash && playhead.game) replace(link());
  }

  /** Go to the step that the address names, and return whether it names one. */
  function follow() {
    knownHash = location.hash;
    const parameters = hashParameters();
    const integer = (name) => Number.parseInt(parameters.get(name), 10);
    const tick = integer("tick");
    if (!playhead.game || Number.isNaN(tick) || tick < 0) return false;
    const step = findStep(playhead.game, tick, integer("level"));
    if (parameters.get("turn") === "next") step.isBeforeTurn = true; // the link is about the turn that follows
    const line = integer("line");
    if (line >= 0) playhead.seekLine(step.at, line);
    else playhead.seek(step.at);
    return true;
  }

  view.addEventListener("hashchange", follow);

  return {
    link,
    follow,

    /** Write the step into the address once the playhead rests. */
    writeSoon() {
      clearTimeout(timer);
      timer = setTimeout(write, WRITE_DELAY_MS);
    },

    /** Remove the query and the hash from the address. */
    clear() {
      clearTimeout(timer);
      replace(location.pathname);
    },
  };
}
