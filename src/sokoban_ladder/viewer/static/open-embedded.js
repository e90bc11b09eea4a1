// This module starts the page of a saved replay, whose presentation is inside the page itself.

import { createPlayback } from "./playback.js";

const playback = createPlayback(document.body);
playback.show(JSON.parse(document.getElementById("presentation").textContent));
playback.address.follow();
