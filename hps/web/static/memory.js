// The conversation memory, one turn at a time.

import { $, fill, h, reveal } from "./dom.js";
import { pin, pointable } from "./picture.js";

const ROLES = { topic: "topic", anchor: "referred to", earlier: "from earlier" };

let entries = [];
let shown = 0;

export function showMemory({ memory, perceived }) {
  entries = memory;
  fill($("timesteps"), entries.map(tab));
  $("entry").dataset.empty = perceived
    ? "Nothing has been remembered yet."
    : "A guess leaves no facts, so nothing is remembered about this picture.";
  browse(entries.length);
}

function tab({ timestep, utterance_type: type, topic }) {
  const choose = () => {
    browse(timestep);
    pin({ objects: topic });
  };
  const attributes = { role: "tab", "aria-label": `Turn ${timestep}: ${type}`, click: choose };
  return pointable(h("button", attributes, String(timestep)), () => ({ objects: topic }));
}

/** Show the memory as it was after a timestep. 0 is before the first. */
export function browse(timestep) {
  shown = timestep;
  [...$("timesteps").children].forEach((button, index) => {
    button.setAttribute("aria-selected", index + 1 === timestep);
    button.tabIndex = index + 1 === Math.max(timestep, 1) ? 0 : -1;
    if (index + 1 === timestep) reveal(button, $("timesteps"));
  });
  const entry = entries[timestep - 1];
  fill($("entry"), entry && [
    h("dl", {},
      h("dt", {}, "timestep"), h("dd", {}, String(timestep)),
      h("dt", {}, "type"), h("dd", {}, h("code", {}, entry.utterance_type)),
      h("dt", {}, "topic"), h("dd", {}, entry.topic.map((n) => `#${n}`).join(" ") || "nothing")),
    h("div", { class: "things" }, entry.objects.map(thing)),
  ]);
}

function thing({ object, role, said, now }) {
  const light = { objects: [object] };
  const values = Object.entries(said).map(([attribute, value]) => {
    const fresh = now.includes(attribute);
    const title = `${attribute}, said ${fresh ? "in this turn" : "earlier"}`;
    return h(fresh ? "mark" : "span", { title }, value);
  });
  const card = h("button", { class: `thing ${role}`, click: () => pin(light) },
    h("span", {}, h("b", {}, `#${object} `), h("span", { class: "faint" }, ROLES[role])),
    h("span", { class: "values" }, values.length ? values : h("i", { class: "faint" }, "nothing said")));
  return pointable(card, () => light);
}

$("timesteps").addEventListener("keydown", (event) => {
  const to = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 1, End: entries.length }[event.key];
  const button = $("timesteps").children[to - 1];
  if (!button) return;
  event.preventDefault();
  button.click();
  button.focus();
});
