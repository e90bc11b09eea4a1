/** The theme, light or dark, kept on the page's root element. It starts as the system's. */
export function createTheme({ dataset }) {
  return {
    toggle() {
      const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      dataset.theme = dark ? "light" : "dark";
    },
  };
}
