// The platform's static bundle: the replay comes from the URL in `#replay=`, or from a dropped file.

import { html } from "./dom.js";
import { createPlayback } from "./playback.js";
import { Unreadable, compressionOf, download, presentationIn, readAll } from "./replay-file.js";

function tellHost(type, fields = {}) {
  if (window.parent !== window) window.parent.postMessage({ src: "coworld-replay", type, ...fields }, "*");
}

function replayUrl() {
  const named = (parts) => new URLSearchParams(parts.slice(1)).get("replay");
  return named(location.hash) ?? named(location.search);
}

function openBundle(root, { url }) {
  const { screen, playhead, address, show } = createPlayback(root, { loops: true, whyNoLink });
  let source = null; // what was last asked for: { read, isFile }

  function whyNoLink() {
    return source.isFile && `A file from your computer has no link. Send the file, and say tick ${playhead.step.tick}.`;
  }

  function chooser() {
    const input = html("input", { type: "file", onchange: () => openFile(input.files[0]) });
    return html("label", { class: "chooser" }, "Choose a replay", input);
  }

  function fail(error) {
    const message = error instanceof Unreadable ? error.message : "This replay is damaged or cut short.";
    const retry = source && !source.isFile && html("button", { onclick: () => open(source) }, "Try again");
    playhead.unload();
    screen.notify(message, { isError: true, extras: [retry, chooser()] });
    tellHost("error", { message });
  }

  async function open(wanted) {
    source = wanted;
    playhead.unload();
    screen.notify("Loading…", { extras: [chooser()] });
    try {
      tellHost("phase", { phase: "replay_fetch_start" });
      const bytes = await wanted.read();
      tellHost("phase", { phase: "replay_fetch_end", bytes: bytes.length, compressed: !!compressionOf(bytes) });
      const presentation = await presentationIn(bytes);
      if (source !== wanted) return; // a file was chosen meanwhile
      tellHost("phase", { phase: "replay_parsed" });
      show(presentation);
      if (!address.follow() && !matchMedia("(prefers-reduced-motion: reduce)").matches) playhead.setPlaying(true);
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
  addEventListener("hashchange", () => replayUrl() !== (source?.isFile ? null : url) && location.reload());
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    openFile(event.dataTransfer.files[0]);
  });

  tellHost("phase", { phase: "bundle_ready" });
  if (url) {
    open({ read: () => download(url) });
  } else {
    screen.notify("Drop a replay.json or a replay.html here.", { extras: [chooser()] });
    tellHost("ready");
  }
}

tellHost("loading");
openBundle(document.body, { url: replayUrl() });
