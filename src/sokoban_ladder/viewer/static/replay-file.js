// Reading a replay file in the browser.

const FORMAT = "sokoban-ladder/replay";
const READS_VERSION = 5;
const MAX_BYTES = 16 * 1024 * 1024;
const SILENCE_S = 20;
const NEEDS_SOLVER = "Run “sokoban view” on it, and the solver will add the frames and verdicts.";

/** An error whose message is for the person who opened the replay. */
export class Unreadable extends Error {}

/** The bytes of a stream, within the limit. */
export async function readAll(stream, onChunk = () => {}) {
  const [reader, chunks] = [stream.getReader(), []];
  for (let size = 0, part; !(part = await reader.read()).done; chunks.push(part.value)) {
    onChunk();
    size += part.value.length;
    if (size > MAX_BYTES) {
      reader.cancel();
      throw new Unreadable("This replay is over the limit of 16 MB.");
    }
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** The compression of these bytes, or null. The platform sends no header that says. */
export function compressionOf([first, second]) {
  if (first === 0x1f && second === 0x8b) return "gzip";
  return first % 16 === 8 && first < 0x80 && (first * 256 + second) % 31 === 0 ? "deflate" : null;
}

/** The replay in a `replay.html`, which holds only its presentation. Nothing in the page is run. */
function replayInPage(text) {
  const block = new DOMParser().parseFromString(text, "text/html").getElementById("presentation");
  if (!block) throw new Unreadable("This is a web page with no replay in it.");
  return { format: FORMAT, presentation: JSON.parse(block.textContent) };
}

function replayIn(text) {
  if (text.startsWith("COWLDSOK")) throw new Unreadable(`This is a league replay. ${NEEDS_SOLVER}`);
  if (text.startsWith("<")) return replayInPage(text);
  return text.startsWith("{") ? JSON.parse(text) : {};
}

/** The presentation in the bytes of a replay, or of its page. */
export async function presentationIn(bytes) {
  const compression = compressionOf(bytes);
  const plain = compression
    ? await readAll(new Blob([bytes]).stream().pipeThrough(new DecompressionStream(compression)))
    : bytes;
  const { format, version, presentation } = replayIn(new TextDecoder().decode(plain).trimStart());
  if (format !== FORMAT) throw new Unreadable("This file is not a Sokoban ladder replay.");
  if (version > READS_VERSION || presentation?.version > READS_VERSION) {
    throw new Unreadable("This replay is newer than this viewer. Open it with a newer sokoban-ladder.");
  }
  if (!presentation) throw new Unreadable(`This replay has only its plans. ${NEEDS_SOLVER}`);
  return presentation;
}

/** The bytes at a URL. A slow server is waited for, and a silent one is not. */
export async function download(url) {
  const unfetched = (why) => new Unreadable(`The replay could not be fetched (${why}).`);
  const silence = new AbortController();
  let timer = 0;

  function heard() {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(unfetched(`no answer for ${SILENCE_S} seconds`)), 1000 * SILENCE_S);
  }

  try {
    heard();
    const response = await fetch(url, { signal: silence.signal });
    if (!response.ok) throw unfetched(`HTTP ${response.status}`);
    heard();
    return await readAll(response.body, heard);
  } catch (error) {
    throw error instanceof Unreadable ? error : (silence.signal.reason ?? unfetched("the connection failed"));
  } finally {
    clearTimeout(timer);
  }
}
