const REST_MS = 150;

/** The step that a link names. A level starts on the tick that ended the last one, so it takes `level` too. */
function stepNamed({ steps }, tick, level) {
  const exact = steps.find((step) => step.tick === tick && step.level.index + 1 === level);
  return exact ?? steps.find((step) => step.tick >= tick) ?? steps.at(-1);
}

/** The page's address, whose hash names the playhead's place and moves it when set from outside. */
export function createAddress(view, { playhead }) {
  const { location, history } = view;
  const fragment = () => new URLSearchParams(location.hash.slice(1));
  let knownHash = location.hash;
  let timer = 0;

  function link() {
    const [url, parts] = [new URL(location.href), fragment()];
    const { step, line } = playhead.place;
    const level = step.at > 0 && step.at === step.level.first ? step.level.index + 1 : undefined;
    for (const [name, value] of Object.entries({ tick: step.tick, level, line, turn: step.isBeforeTurn && "next" })) {
      if (value === undefined) parts.delete(name);
      else parts.set(name, value);
    }
    url.hash = parts;
    return url.href;
  }

  function replace(href) {
    try {
      history.replaceState(null, "", href);
    } catch {
      // A sandboxed frame may have no address to change.
    }
    knownHash = location.hash;
  }

  function write() {
    // A hash that was set from outside has its `hashchange` still to come, and must be there for it.
    if (location.hash === knownHash && playhead.game) replace(link());
  }

  function follow() {
    knownHash = location.hash;
    const [tick, level, line] = ["tick", "level", "line"].map((name) => Number.parseInt(fragment().get(name), 10));
    if (!playhead.game || !(tick >= 0)) return false;
    const step = stepNamed(playhead.game, tick, level);
    const { at } = step;
    if (fragment().get("turn") === "next") step.isBeforeTurn = true; // the link is about the turn that follows
    if (line >= 0) playhead.seekLine(at, line);
    else playhead.seek(at);
    return true;
  }

  view.addEventListener("hashchange", follow);

  return {
    /** A link to the step that is shown. */
    link,

    /** Goes to the step that the address names, and says whether it names one. */
    follow,

    /** Writes the step once the playhead rests, as browsers limit how often the address may change. */
    writeSoon() {
      clearTimeout(timer);
      timer = setTimeout(write, REST_MS);
    },

    /** Drops all that the address says of a replay. */
    clear() {
      clearTimeout(timer);
      replace(location.pathname);
    },
  };
}
