/* exported byId, html, svg, setCurrent, showNotice */

const byId = (id) => document.getElementById(id);

/** Children that are strings become text nodes, so nothing from a replay is ever parsed as markup. */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS(byId("board").namespaceURI, tag), attributes, children);
}

/** Moves `aria-current` to the one element under `root` that has this class and key. */
function setCurrent(root, className, key) {
  root.querySelector(`.${className}[aria-current]`)?.removeAttribute("aria-current");
  const current = root.querySelector(`.${className}[data-key="${key}"]`);
  current?.setAttribute("aria-current", "true");
  return current;
}

function showNotice(text, isError = false) {
  byId("viewer").hidden = true;
  byId("notice").hidden = false;
  byId("notice").classList.toggle("error", isError);
  byId("notice-text").textContent = text;
}
