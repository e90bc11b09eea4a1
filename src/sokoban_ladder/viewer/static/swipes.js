const SWIPE_PIXELS = 24;

/** Tells `onSwipe` the direction, U, D, L or R, of each swipe on an element, until `signal` aborts. */
export function hearSwipes(element, { onSwipe, signal }) {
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
    onSwipe(Math.abs(dx) > Math.abs(dy) ? "LR"[Number(dx > 0)] : "UD"[Number(dy > 0)]);
  }

  // Or the browser takes a flick for a fling, and spends the next tap on stopping it.
  element.addEventListener("touchstart", (event) => event.preventDefault(), { signal, passive: false });
  element.addEventListener("pointerdown", begin, { signal });
  element.addEventListener("pointerup", end, { signal });
}
