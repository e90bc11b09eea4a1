/**
 * A `keydown` handler. `commands` maps a key, such as "w" or "shift+arrowleft", to what it does.
 * The browser keeps its own shortcuts, and a button that has the focus keeps Space.
 */
export function keyHandler(commands) {
  return (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " " && event.target.closest("button")) return;
    const key = event.key.toLowerCase();
    const command = (event.shiftKey && commands.get(`shift+${key}`)) || commands.get(key);
    if (!command) return;
    event.preventDefault();
    command();
  };
}
