// This module switches between the light and the dark theme, and remembers the choice.

const STORAGE_KEY = "sokoban-ladder.theme";

/** Return `use(localStorage)`, or null if the browser allows no storage, as in a sandboxed frame. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** Give the page's root element the theme that was last chosen, if any. Return an object that can `toggle` it. */
export function createTheme({ dataset }) {
  const chosen = withStorage((storage) => storage.getItem(STORAGE_KEY));
  if (chosen) dataset.theme = chosen;

  return {
    toggle() {
      const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      dataset.theme = dark ? "light" : "dark";
      withStorage((storage) => storage.setItem(STORAGE_KEY, dataset.theme));
    },
  };
}
