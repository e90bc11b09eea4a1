const REST_MS = 150;

/** The page's address, whose `#tick=` names the playhead's step and moves it when set from outside. */
export function createAddress(view, { playhead }) {
  const { location, history } = view;
  const fragment = () => new URLSearchParams(location.hash.slice(1));
  let knownHash = location.hash;
  let timer = 0;

  function link() {
    const [url, parts] = [new URL(location.href), fragment()];
    parts.set("tick", playhead.step.tick);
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
    if (location.hash === knownHash && playhead.game && !playhead.game.live) replace(link());
  }

  function follow() {
    knownHash = location.hash;
    const tick = Number.parseInt(fragment().get("tick"), 10);
    if (!playhead.game || !(tick >= 0)) return false;
    playhead.seek(playhead.game.steps.find((step) => step.tick >= tick)?.at ?? Infinity);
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
    clear: () => replace(location.pathname),
  };
}
