// Building the page. Strings always become text nodes, never markup.

export const $ = (id) => document.getElementById(id);

/** An element. A function among the attributes listens to the event of that name. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

/** Replace an element's children. Lists are flattened, and what is empty or false is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

/** Scroll `box` so that `element` shows in it, and leave the page where it is. */
export function reveal(element, box) {
  const inner = element.getBoundingClientRect();
  const outer = box.getBoundingClientRect();
  const shift = (low, high) =>
    Math.min(inner[low] - outer[low] - 12, Math.max(inner[high] - outer[high] + 12, 0));
  box.scrollBy(shift("left", "right"), shift("top", "bottom"));
}

/** "fine", "failed" or "guess": how a turn is coloured. */
export function tone(turn) {
  if (turn.backend !== "hps") return "guess";
  return ["answered", "noted"].includes(turn.status) ? "fine" : "failed";
}
