// Reading a replay file in the browser.

const READS_VERSION = 2;
const MAX_BYTES = 16 * 1024 * 1024;
const NEEDS_SOLVER = "Run “sokoban view” on it, and the solver will add the frames and verdicts.";

/** An error whose message is for the person who opened the replay. */
export class Unreadable extends Error {}

/** The bytes of a stream, within the limit. */
export async function readAll(stream) {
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

/** The compression of these bytes, or null. The platform sends no header that says. */
export function compressionOf([first, second]) {
  if (first === 0x1f && second === 0x8b) return "gzip";
  return first % 16 === 8 && first < 0x80 && (first * 256 + second) % 31 === 0 ? "deflate" : null;
}

/** The presentation in a replay file's bytes. */
export async function presentationIn(bytes) {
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

/** The stream of bytes at a URL. */
export async function download(url) {
  const response = await fetch(url).catch(() => null);
  if (response?.ok) return response.body;
  throw new Unreadable(`The replay could not be fetched (${response ? `HTTP ${response.status}` : "no answer"}).`);
}
