/* global byId, viewer, showNotice, followLink, wantsStillness */

// The platform's static bundle: the replay comes from the URL in `#replay=`, or from a dropped file.

const READS_VERSION = 2;
const MAX_BYTES = 16 * 1024 * 1024;
const NEEDS_SOLVER = "Run “sokoban view” on it, and the solver will add the frames and verdicts.";

class Unreadable extends Error {}

function tellHost(type, fields = {}) {
  if (window.parent !== window) window.parent.postMessage({ src: "coworld-replay", type, ...fields }, "*");
}

async function readAll(stream) {
  const [reader, chunks] = [stream.getReader(), []];
  for (let size = 0, part; !(part = await reader.read()).done; chunks.push(part.value)) {
    size += part.value.length;
    if (size > MAX_BYTES) {
      reader.cancel();
      throw new Unreadable("This replay is over the limit of 16 MB.");
    }
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** The platform sends no header for this, so it is told by the first bytes. */
function compressionOf([first, second]) {
  if (first === 0x1f && second === 0x8b) return "gzip";
  return first % 16 === 8 && first < 0x80 && (first * 256 + second) % 31 === 0 ? "deflate" : null;
}

async function presentationIn(bytes) {
  const compression = compressionOf(bytes);
  const plain = compression
    ? await readAll(new Blob([bytes]).stream().pipeThrough(new DecompressionStream(compression)))
    : bytes;
  const text = new TextDecoder().decode(plain);
  if (text.startsWith("COWLDSOK")) throw new Unreadable(`This is a league replay. ${NEEDS_SOLVER}`);
  const { format, version, presentation } = JSON.parse(text);
  if (format !== "sokoban-ladder/replay") throw new Unreadable("This file is not a Sokoban ladder replay.");
  if (version > READS_VERSION || presentation?.version > READS_VERSION) {
    throw new Unreadable("This replay is newer than this viewer. Open it with a newer sokoban-ladder.");
  }
  if (!presentation) throw new Unreadable(`This replay has only its plans. ${NEEDS_SOLVER}`);
  return presentation;
}

async function download(url) {
  const response = await fetch(url).catch(() => null);
  if (response?.ok) return response.body;
  throw new Unreadable(`The replay could not be fetched (${response ? `HTTP ${response.status}` : "no answer"}).`);
}

async function openReplay(source) {
  try {
    tellHost("phase", { phase: "replay_fetch_start" });
    const bytes = await readAll(await source());
    tellHost("phase", { phase: "replay_fetch_end", bytes: bytes.length, compressed: !!compressionOf(bytes) });
    const presentation = await presentationIn(bytes);
    tellHost("phase", { phase: "replay_parsed" });
    Object.assign(viewer, { at: 0, line: null, loops: true });
    viewer.show(presentation);
    if (!followLink() && !wantsStillness()) viewer.setPlaying(true);
    setTimeout(() => tellHost("ready"), 0);
  } catch (error) {
    fail(error);
  }
}

function fail(error) {
  const message = error instanceof Unreadable ? error.message : "This replay is damaged or cut short.";
  clearTimeout(viewer.timer);
  viewer.game = null;
  showNotice(message, true);
  byId("chooser").hidden = false;
  tellHost("error", { message });
}

function openFile(file) {
  if (!file) return;
  if (viewer.game) history.replaceState(null, "", location.pathname); // the last replay's tick
  openReplay(() => file.stream());
}

const replayUrl = () =>
  new URLSearchParams(location.hash.slice(1)).get("replay") ?? new URLSearchParams(location.search).get("replay");
const openedUrl = replayUrl();

tellHost("loading");
tellHost("phase", { phase: "bundle_ready" });
addEventListener("error", (event) => fail(event.error));
addEventListener("hashchange", () => replayUrl() !== openedUrl && location.reload());
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  openFile(event.dataTransfer.files[0]);
});
byId("file").addEventListener("change", (event) => openFile(event.target.files[0]));

if (openedUrl) {
  openReplay(() => download(openedUrl));
} else {
  showNotice("Drop a replay.json here.");
  byId("chooser").hidden = false;
  tellHost("ready");
}
