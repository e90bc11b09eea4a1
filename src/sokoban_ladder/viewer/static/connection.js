const RECONNECT_MS = 500;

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
  const url = new URL("healthz", socketUrl);
  url.protocol = url.protocol.replace("ws", "http");
  return fetch(url, { cache: "no-store" }).then(({ ok }) => ok, () => false);
}

/** A connection to the server, which is made again whenever it is lost, until `close`. `onLost` hears if it had opened. */
export function connect(url, { onOpen = () => {}, onMessage, onLost }) {
  let [socket, timer] = [null, 0];

  function open() {
    let opened = false;
    socket = new WebSocket(url);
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
      socket.onclose = socket.onmessage = null;
      socket.close();
    },
  };
}
