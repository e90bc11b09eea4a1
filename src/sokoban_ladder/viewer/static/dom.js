// Making elements. Strings become text nodes, so nothing from a replay is ever parsed as markup.

/** Replaces an element's children. Lists are flattened, and whatever is falsy is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

function made(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** An HTML element. An attribute that is a function, such as `onclick`, is a handler. */
export function html(tag, attributes = {}, ...children) {
  return made(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return made(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Moves `aria-current` to the one element under `root` that has this class and key. */
export function setCurrent(root, className, key) {
  root.querySelector(`.${className}[aria-current]`)?.removeAttribute("aria-current");
  const current = root.querySelector(`.${className}[data-key="${key}"]`);
  current?.setAttribute("aria-current", "true");
  return current;
}
