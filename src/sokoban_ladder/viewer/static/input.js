// This module listens for a person's keys and swipes.

const SWIPE_PIXELS = 24;

/**
 * Run a command for each key that is pressed on `keyboard`, while `isEnabled()` is true and until `signal` aborts.
 * `commands` maps a key, such as "w" or "shift+arrowleft", to a function.
 * The browser keeps its own shortcuts, and a focused button or summary keeps Space and Enter.
 */
export function listenForKeys(keyboard, commands, { isEnabled = () => true, signal } = {}) {
  let hasSeenPress = false; // a key that was already down when listening began is meant for something else

  function onKey(event) {
    if (!isEnabled() || event.ctrlKey || event.metaKey || event.altKey) return;
    if ([" ", "Enter"].includes(event.key) && event.target.closest("button, summary")) {
      if (event.repeat) event.preventDefault(); // a held key would press whatever button comes next
      return;
    }
    const key = event.key.toLowerCase();
    const shiftedCommand = event.shiftKey ? commands.get(`shift+${key}`) : undefined;
    const command = shiftedCommand ?? commands.get(key);
    if (!command) return;
    event.preventDefault();
    if (!event.repeat) hasSeenPress = true;
    if (hasSeenPress) command(event);
  }

  /** Take the focus from a clicked button, so that the keys stay the page's. A button reached by keyboard keeps it. */
  function onClick(event) {
    const isFromPointer = event.detail > 0;
    if (isFromPointer) event.target.closest("button, summary")?.blur();
  }

  keyboard.addEventListener("keydown", onKey, { signal });
  keyboard.addEventListener("click", onClick, { signal });
}

/** Call `onSwipe` with the direction (U, D, L or R) of each swipe on an element, until `signal` aborts. */
export function listenForSwipes(element, { onSwipe, signal }) {
  let start = null;

  function begin(event) {
    start = event;
    element.setPointerCapture(event.pointerId);
  }

  function end({ clientX, clientY }) {
    if (!start) return;
    const [dx, dy] = [clientX - start.clientX, clientY - start.clientY];
    start = null;
    if (Math.hypot(dx, dy) < SWIPE_PIXELS) return;
    if (Math.abs(dx) > Math.abs(dy)) onSwipe(dx > 0 ? "R" : "L");
    else onSwipe(dy > 0 ? "D" : "U");
  }

  // Without this, the browser takes a quick swipe for a scroll, and spends the next tap on stopping it.
  element.addEventListener("touchstart", (event) => event.preventDefault(), { signal, passive: false });
  element.addEventListener("pointerdown", begin, { signal });
  element.addEventListener("pointerup", end, { signal });
}
