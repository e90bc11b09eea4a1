const KEY = "sokoban-ladder.theme";

/** What `use` gives for the browser's storage, or null where there is none, as in a sandboxed frame. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** The theme, light or dark, on the page's root element: the one last chosen, or else the system's. */
export function createTheme({ dataset }) {
  const chosen = withStorage((storage) => storage.getItem(KEY));
  if (chosen) dataset.theme = chosen;

  return {
    toggle() {
      const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      dataset.theme = dark ? "light" : "dark";
      withStorage((storage) => storage.setItem(KEY, dataset.theme));
    },
  };
}
