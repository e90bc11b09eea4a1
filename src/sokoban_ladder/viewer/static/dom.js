// This module makes elements. Strings become text nodes, so nothing from a replay is ever parsed as markup.

/** Replace an element's children, and return the element. Lists are flattened, and falsy children are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

function setUp(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Return a new HTML element. An attribute whose value is a function, such as `onclick`, becomes a handler. */
export function html(tag, attributes = {}, ...children) {
  return setUp(document.createElement(tag), attributes, children);
}

/** Return a new SVG element. The arguments are those of `html`. */
export function svg(tag, attributes = {}, ...children) {
  return setUp(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Move `aria-current` to the element under `root` that has this class and `data-key`, and return that element. */
export function setCurrent(root, className, key) {
  root.querySelector(`.${className}[aria-current]`)?.removeAttribute("aria-current");
  const current = root.querySelector(`.${className}[data-key="${key}"]`);
  current?.setAttribute("aria-current", "true");
  return current;
}
