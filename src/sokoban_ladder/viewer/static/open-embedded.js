// This module starts the page of a saved replay, whose presentation is inside the page itself.

import { html } from "./dom.js";
import { ownWordsNote } from "./own-words.js";
import { createPlayback } from "./playback.js";

const presentation = JSON.parse(document.getElementById("presentation").textContent);
const playback = createPlayback(document.body);
playback.show(presentation);
playback.address.follow();
if (presentation.transcript) {
  // A page under another name is a copy, which has left its folder.
  const isBeside = presentation.transcript === "beside" && location.pathname.endsWith("/replay.html");
  document.getElementById("viewer").after(ownWordsNote(isBeside ? "." : null, presentation.copiedFrom));
}
if (presentation.reportUrl) {
  const link = html("a", { class: "back", href: presentation.reportUrl }, "← The report");
  document.getElementById("viewer").after(html("p", { class: "way-back" }, link));
}
