// Makes an element. Strings become text nodes, so nothing a user wrote is ever read as HTML.
export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  return filled(element, attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The page's security policy forbids a style attribute, but allows this.
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

export function dataIn(id, page = document) {
  return JSON.parse(page.getElementById(id).textContent);
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
export const percent = (chance) => `${Math.round(chance * 100)}%`;
