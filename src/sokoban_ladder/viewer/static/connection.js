// This module keeps a WebSocket open to the game's server, and notices when the server stops answering.

const RECONNECT_MS = 500;
const HEALTH_INTERVAL_MS = 1500;
const HEALTH_TIMEOUT_MS = 3000;

/**
 * Return the URL of the socket at `route`, given the page's location.
 * If the page is served through a proxy, its `?address=` parameter gives the whole URL.
 */
export function socketAddress({ href, search }, route) {
  const address = new URLSearchParams(search).get("address");
  const url = new URL(address || href, href);
  url.protocol = url.protocol.replace("http", "ws");
  if (!address) url.pathname = url.pathname.replace(/\/client\/\w+\/?$/, route);
  url.hash = "";
  return url;
}

/** Return whether a socket's server is up. A browser does not say why a socket failed to open, so this asks. */
export async function serverIsUp(socketUrl) {
  try {
    return (await fetchHealth(socketUrl)).ok;
  } catch {
    return false;
  }
}

/** Return whether a socket's server takes a request and then leaves it unanswered. */
async function serverIsSilent(socketUrl) {
  try {
    await fetchHealth(socketUrl, { mode: "no-cors", signal: AbortSignal.timeout(HEALTH_TIMEOUT_MS) });
    return false;
  } catch (error) {
    return error.name === "TimeoutError";
  }
}

function fetchHealth(socketUrl, options) {
  const url = new URL("healthz", socketUrl);
  url.protocol = url.protocol.replace("ws", "http");
  return fetch(url, { cache: "no-store", ...options });
}

/**
 * Return a connection to `url` that reopens whenever it is lost, until it is closed. The first try uses `firstUrl`.
 * `onLost` is called with whether the lost socket had ever opened.
 * A server that hangs keeps its sockets open, so `onSilence` is called with true when it stops answering,
 * and with false when it answers again.
 */
export function connect(url, { firstUrl = url, onOpen = () => {}, onMessage, onLost, onSilence }) {
  let socket = null;
  let isClosed = false;
  let isSilent = false;
  let reconnectTimer = 0;
  let healthTimer = setTimeout(checkHealth, HEALTH_INTERVAL_MS);

  async function checkHealth() {
    const isSilentNow = await serverIsSilent(url);
    if (isClosed) return;
    healthTimer = setTimeout(checkHealth, HEALTH_INTERVAL_MS);
    if (isSilentNow === isSilent) return;
    isSilent = isSilentNow;
    onSilence(isSilent);
  }

  function open() {
    let opened = false;
    socket = new WebSocket(socket ? url : firstUrl);
    socket.onopen = () => {
      opened = true;
      onOpen();
    };
    socket.onmessage = ({ data }) => onMessage(JSON.parse(data));
    socket.onclose = () => {
      reconnectTimer = setTimeout(open, RECONNECT_MS);
      onLost(opened);
    };
  }

  open();
  return {
    isOpen: () => socket.readyState === WebSocket.OPEN,
    send: (message) => socket.send(JSON.stringify(message)),

    close() {
      isClosed = true;
      clearTimeout(reconnectTimer);
      clearTimeout(healthTimer);
      socket.onclose = null;
      socket.onmessage = null;
      socket.close();
    },
  };
}
