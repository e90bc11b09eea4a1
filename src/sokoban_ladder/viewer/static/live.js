// What the two pages of a running game share: the server's socket, and the updates that it sends.

export const whyNoLink = () => "This page ends with its game. To share the game, send its replay once it is over.";

/** The address of a socket. `?address=` is the whole of it when the page is served through a proxy. */
export function socketAddress({ href, search }, route) {
  const address = new URLSearchParams(search).get("address");
  const url = new URL(address || href, href);
  url.protocol = url.protocol.replace("http", "ws");
  if (!address) url.pathname = url.pathname.replace(/\/client\/\w+\/?$/, route);
  url.hash = "";
  return url;
}

/** A presentation that grows from the server's updates. */
export function createLiveGame() {
  let presentation = null;
  let seen = 0;

  function apply(update) {
    if (update.presentation) return update.presentation;
    const levels = presentation?.levels ?? [];
    if (update.start) levels.push({ ...update.start, turns: [] });
    if (update.turn) Object.assign(levels.at(-1), update.level).turns.push(update.turn);
    return { ...update.head, levels };
  }

  return {
    /** Takes an `updates` message, and gives the presentation so far, or null before the game begins. */
    take({ first, updates }) {
      // After a reconnection the server starts again from the first update.
      for (const update of updates.slice(Math.max(0, seen - first))) {
        presentation = apply(update);
        seen += 1;
      }
      return presentation;
    },
  };
}
