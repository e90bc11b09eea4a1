// This module copies a link to the step that is shown.

import { fill, html } from "./dom.js";

/**
 * Create the means to copy a link, with a note in `element` that says how the copying went.
 * `link` returns the address, and `whyNoLink` returns the reason, if any, that it would not open this game.
 */
export function createShare(element, { link, whyNoLink }) {
  function showNote(note) {
    fill(element, note).scrollIntoView({ block: "nearest" });
  }

  return {
    async copyLink() {
      const reason = whyNoLink();
      if (reason) {
        showNote(reason);
        return;
      }
      const href = link();
      try {
        await navigator.clipboard.writeText(href);
        showNote("Copied the link.");
      } catch {
        // A sandboxed frame has neither the clipboard nor `prompt`.
        const field = html("input", { readonly: "", value: href });
        showNote(html("label", {}, "Copy this link: ", field));
        field.select();
      }
    },

    clear: () => fill(element),
  };
}
