// This module downloads and reads a replay file in the browser.

const FORMAT = "sokoban-ladder/replay";
const NEWEST_VERSION = 5; // the newest that this viewer reads; it must rise with ANALYSIS_VERSION in analysis/review.py
const MAX_BYTES = 16 * 1024 * 1024;
const MAX_SILENCE_SECONDS = 20;
const NEEDS_SOLVER = "Run “sokoban view” on it, and the solver will add the frames and verdicts.";

/** An `Unreadable` error has a message that is meant for the person who opened the replay. */
export class Unreadable extends Error {}

/** Return all the bytes of a stream, and call `onChunk` as they arrive. Throw Unreadable if there are too many. */
export async function readAll(stream, onChunk = () => {}) {
  const reader = stream.getReader();
  const chunks = [];
  let size = 0;
  while (true) {
    const { done, value: chunk } = await reader.read();
    if (done) break;
    onChunk();
    size += chunk.length;
    if (size > MAX_BYTES) {
      reader.cancel();
      throw new Unreadable("This replay is over the limit of 16 MB.");
    }
    chunks.push(chunk);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** Return "gzip", "deflate" or null, judging by the first two bytes. The platform sends no header that says which. */
export function compressionOf([first, second]) {
  if (first === 0x1f && second === 0x8b) return "gzip";
  // A zlib header names method 8 and a window of at most 32 KB, and is a multiple of 31 (RFC 1950).
  const isZlib = first % 16 === 8 && first < 0x80 && (first * 256 + second) % 31 === 0;
  return isZlib ? "deflate" : null;
}

/** Return the replay in the text of a `replay.html`, which holds only its presentation. Nothing in the page is run. */
function replayInPage(text) {
  const block = new DOMParser().parseFromString(text, "text/html").getElementById("presentation");
  if (!block) throw new Unreadable("This is a web page with no replay in it.");
  return { format: FORMAT, presentation: JSON.parse(block.textContent) };
}

/** Return the replay in a file's text, or an empty object if the text is neither JSON nor a web page. */
function replayIn(text) {
  if (text.startsWith("COWLDSOK")) throw new Unreadable(`This is a league replay. ${NEEDS_SOLVER}`);
  if (text.startsWith("<")) return replayInPage(text);
  return text.startsWith("{") ? JSON.parse(text) : {};
}

/** Return the presentation in the bytes of a replay or of its page, which may be compressed. */
export async function presentationIn(bytes) {
  const compression = compressionOf(bytes);
  const plain = compression
    ? await readAll(new Blob([bytes]).stream().pipeThrough(new DecompressionStream(compression)))
    : bytes;
  const { format, version, presentation } = replayIn(new TextDecoder().decode(plain).trimStart());
  if (format !== FORMAT) throw new Unreadable("This file is not a Sokoban ladder replay.");
  if (version > NEWEST_VERSION || presentation?.version > NEWEST_VERSION) {
    throw new Unreadable("This replay is newer than this viewer. Open it with a newer sokoban-ladder.");
  }
  if (!presentation) throw new Unreadable(`This replay has only its plans. ${NEEDS_SOLVER}`);
  return presentation;
}

/** Return the bytes at a URL. The download may take any time, but fails if the server falls silent. */
export async function download(url) {
  const fetchError = (reason) => new Unreadable(`The replay could not be fetched (${reason}).`);
  const silence = new AbortController();
  let timer = 0;

  function restartTimer() {
    clearTimeout(timer);
    const abort = () => silence.abort(fetchError(`no answer for ${MAX_SILENCE_SECONDS} seconds`));
    timer = setTimeout(abort, 1000 * MAX_SILENCE_SECONDS);
  }

  try {
    restartTimer();
    const response = await fetch(url, { signal: silence.signal });
    if (!response.ok) throw fetchError(`HTTP ${response.status}`);
    restartTimer();
    return await readAll(response.body, restartTimer);
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    throw silence.signal.reason ?? fetchError("the connection failed");
  } finally {
    clearTimeout(timer);
  }
}
