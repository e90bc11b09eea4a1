/**
 * Runs `commands`, which maps a key such as "w" or "shift+arrowleft" to what it does, while `isOn`.
 * The browser keeps its own shortcuts, and a button or a fold that has the focus keeps Space and Enter.
 */
export function hearKeys(keyboard, commands, { isOn = () => true, signal } = {}) {
  let heardPress = false; // a key that was already down is held for something else

  function onKey(event) {
    if (!isOn() || event.ctrlKey || event.metaKey || event.altKey) return;
    if ([" ", "Enter"].includes(event.key) && event.target.closest("button, summary")) {
      if (event.repeat) event.preventDefault(); // a held key would press whatever button comes next
      return;
    }
    const key = event.key.toLowerCase();
    const command = (event.shiftKey && commands.get(`shift+${key}`)) || commands.get(key);
    if (!command) return;
    event.preventDefault();
    heardPress ||= !event.repeat;
    if (heardPress) command(event);
  }

  keyboard.addEventListener("keydown", onKey, { signal });
  // After a click the keys are still the page's; only a button reached by the keyboard keeps them.
  keyboard.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur(), { signal });
}
