// This module starts the platform's replay page, which opens the URL in `#replay=` or a file that is dropped on it.

import { html } from "./dom.js";
import { createPlayback } from "./playback.js";
import { Unreadable, compressionOf, download, presentationIn, readAll } from "./replay-file.js";

/** Send a message to the platform's page, if this page is in a frame of it. */
function tellHost(type, fields = {}) {
  if (window.parent !== window) window.parent.postMessage({ src: "coworld-replay", type, ...fields }, "*");
}

/** Return the URL of the replay that the page's hash or query names, or null. */
function replayUrl() {
  const replayIn = (parameters) => new URLSearchParams(parameters.slice(1)).get("replay");
  return replayIn(location.hash) ?? replayIn(location.search);
}

/** Show under `root` the replay at `url`, or ask for a file if `url` is null. */
function openBundle(root, { url }) {
  const { screen, playhead, address, show } = createPlayback(root, { loops: true, whyNoLink });
  let source = null; // the replay that was last asked for, as { read, isFile }

  function whyNoLink() {
    if (!source.isFile) return null;
    return `A file from your computer has no link. Send the file, and say tick ${playhead.step.tick}.`;
  }

  function fileChooser() {
    const input = html("input", { type: "file", onchange: () => openFile(input.files[0]) });
    return html("label", { class: "chooser" }, "Choose a replay", input);
  }

  function fail(error) {
    const message = error instanceof Unreadable ? error.message : "This replay is damaged or cut short.";
    const canTryAgain = source && !source.isFile;
    const tryAgain = canTryAgain ? html("button", { onclick: () => open(source) }, "Try again") : null;
    playhead.unload();
    screen.notify(message, { isError: true, extras: [tryAgain, fileChooser()] });
    tellHost("error", { message });
  }

  async function open(wanted) {
    source = wanted;
    playhead.unload();
    screen.notify("Loading…", { extras: [fileChooser()] });
    try {
      tellHost("phase", { phase: "replay_fetch_start" });
      const bytes = await wanted.read();
      tellHost("phase", { phase: "replay_fetch_end", bytes: bytes.length, compressed: compressionOf(bytes) !== null });
      const presentation = await presentationIn(bytes);
      if (source !== wanted) return; // a file was chosen meanwhile
      tellHost("phase", { phase: "replay_parsed" });
      show(presentation);
      const linksToStep = address.follow();
      if (!linksToStep && !matchMedia("(prefers-reduced-motion: reduce)").matches) playhead.setPlaying(true);
      setTimeout(() => tellHost("ready"), 0);
    } catch (error) {
      if (source === wanted) fail(error);
    }
  }

  function openFile(file) {
    if (!file) return;
    if (source) address.clear();
    open({ read: () => readAll(file.stream()), isFile: true });
  }

  addEventListener("error", (event) => fail(event.error));
  addEventListener("hashchange", () => {
    const shownUrl = source?.isFile ? null : url;
    if (replayUrl() !== shownUrl) location.reload();
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    openFile(event.dataTransfer.files[0]);
  });

  tellHost("phase", { phase: "bundle_ready" });
  if (url) {
    open({ read: () => download(url) });
  } else {
    screen.notify("Drop a replay.json or a replay.html here.", { extras: [fileChooser()] });
    tellHost("ready");
  }
}

tellHost("loading");
openBundle(document.body, { url: replayUrl() });
