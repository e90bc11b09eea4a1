// The page of one replay, whose presentation is in the page itself.

import { createPlayback } from "./playback.js";

const playback = createPlayback(document.body);
playback.show(JSON.parse(document.getElementById("presentation").textContent));
playback.address.follow();
