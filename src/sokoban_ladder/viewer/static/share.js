import { fill, html } from "./dom.js";

/**
 * Sharing the step that is shown, with a note in `element` of how that went.
 * `link` gives the address, and `whyNoLink` any reason that it would not open this game.
 */
export function createShare(element, { link, whyNoLink }) {
  function tell(...parts) {
    fill(element, parts).scrollIntoView({ block: "nearest" });
  }

  return {
    async copyLink() {
      if (whyNoLink()) return tell(whyNoLink());
      const href = link();
      try {
        await navigator.clipboard.writeText(href);
        tell("Copied the link.");
      } catch {
        // A sandboxed frame has neither the clipboard nor `prompt`.
        const field = html("input", { readonly: "", value: href });
        tell(html("label", {}, "Copy this link: ", field));
        field.select();
      }
    },

    clear: () => fill(element),
  };
}
