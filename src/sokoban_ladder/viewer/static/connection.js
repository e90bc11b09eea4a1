const RECONNECT_MS = 500;
const [CHECK_MS, PATIENCE_MS] = [1500, 3000];

/** The address of a socket. `?address=` is the whole of it when the page is served through a proxy. */
export function socketAddress({ href, search }, route) {
  const address = new URLSearchParams(search).get("address");
  const url = new URL(address || href, href);
  url.protocol = url.protocol.replace("http", "ws");
  if (!address) url.pathname = url.pathname.replace(/\/client\/\w+\/?$/, route);
  url.hash = "";
  return url;
}

/** Whether the server of a socket is up. A browser does not say why a socket failed to open. */
export function serverIsUp(socketUrl) {
  return health(socketUrl).then(({ ok }) => ok, () => false);
}

function health(socketUrl, options) {
  const url = new URL("healthz", socketUrl);
  url.protocol = url.protocol.replace("ws", "http");
  return fetch(url, { cache: "no-store", ...options });
}

/**
 * A connection to the server, which is made again whenever it is lost, until `close`. `onLost` hears if it had opened.
 * A server that hangs keeps its sockets open, so `onSilence` hears whenever it stops or starts answering.
 */
export function connect(url, { firstUrl = url, onOpen = () => {}, onMessage, onLost, onSilence }) {
  let [socket, timer, isSilent] = [null, 0, false];
  let checking = setTimeout(check, CHECK_MS);

  async function check() {
    const asking = { mode: "no-cors", signal: AbortSignal.timeout(PATIENCE_MS) };
    const timedOut = await health(url, asking).then(() => false, ({ name }) => name === "TimeoutError");
    if (!checking) return;
    checking = setTimeout(check, CHECK_MS);
    if (timedOut !== isSilent) onSilence((isSilent = timedOut));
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
      timer = setTimeout(open, RECONNECT_MS);
      onLost(opened);
    };
  }

  open();
  return {
    isOpen: () => socket.readyState === WebSocket.OPEN,
    send: (message) => socket.send(JSON.stringify(message)),

    close() {
      clearTimeout(timer);
      clearTimeout(checking);
      checking = 0;
      socket.onclose = socket.onmessage = null;
      socket.close();
    },
  };
}
