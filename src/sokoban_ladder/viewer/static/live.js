/* exported socketAddress, liveGame */

/** `?address=` is the socket's whole address when the page is served through a proxy. */
function socketAddress(route) {
  const address = new URLSearchParams(location.search).get("address");
  const url = new URL(address || location.href, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  if (!address) url.pathname = url.pathname.replace(/\/client\/\w+\/?$/, route);
  url.hash = "";
  return url;
}

/** Grows a presentation from the server's updates. */
const liveGame = {
  presentation: null,
  seen: 0,

  /** After a reconnection the server starts again from the first update, and the known are skipped. */
  take({ first, updates }) {
    for (const update of updates.slice(Math.max(0, this.seen - first))) {
      this.seen += 1;
      if (update.presentation) {
        this.presentation = update.presentation;
        continue;
      }
      const levels = this.presentation?.levels ?? [];
      if (update.start) levels.push({ ...update.start, turns: [] });
      if (update.turn) Object.assign(levels.at(-1), update.level).turns.push(update.turn);
      this.presentation = { ...update.head, levels };
    }
    return this.presentation;
  },
};
