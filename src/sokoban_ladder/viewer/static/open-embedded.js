// This module starts the page of a saved replay, whose presentation is inside the page itself.

import { ownWordsNote } from "./own-words.js";
import { createPlayback } from "./playback.js";

const presentation = JSON.parse(document.getElementById("presentation").textContent);
const playback = createPlayback(document.body);
playback.show(presentation);
playback.address.follow();
if (presentation.transcript) {
  // A page under another name is a copy, which has left its folder.
  const isBeside = presentation.transcript === "beside" && location.pathname.endsWith("/replay.html");
  document.getElementById("viewer").after(ownWordsNote(isBeside ? "." : null));
}
