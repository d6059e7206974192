// The utterance and its network, which can be stepped through.

import { $, fill, h, reveal, tone } from "./dom.js";
import { pin, pointable } from "./picture.js";

const PLAY_MS = 1100;

let trace = [];
let cursor = 0; // how many steps have run
let timer = null;

const cards = () => [...$("graph").querySelectorAll("[data-step]")];
const lightOf = (step) => (step?.attention ? { objects: step.objects, maps: [step.attention] } : null);

export function showTurn(turn) {
  trace = turn?.trace ?? [];
  $("sentence").textContent = turn ? turn.utterance : "Nothing has been said yet.";
  $("reply").textContent = turn?.text ?? "";
  $("verdict").textContent = turn?.verdict ?? "";
  $("verdict").className = `verdict ${turn ? tone(turn) : ""}`;
  $("remark").textContent = remark(turn);
  for (const id of ["controls", "key", "inspector"]) $(id).hidden = !trace.length;
  fill($("words").lastElementChild, (turn?.explanation ?? []).map((line) => h("li", {}, line)));
  fill($("graph"), turn?.drawing && parsed(turn.drawing));
  cards().forEach(enliven);
  $("cursor").max = trace.length;
  go(trace.length);
  pin(null);
}

function remark(turn) {
  if (!turn) return "Ask a question to see its network.";
  if (trace.length) return turn.status === "ambiguous" ? "This is one of several readings that disagree." : "";
  if (tone(turn) === "guess") return `No network ran: ${turn.backend} took this turn, and it only guesses.`;
  if (tone(turn) === "failed") return "The grammar found no network for this, so nothing ran.";
  return "This turn needed no network.";
}

function parsed(drawing) {
  const svg = new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement;
  const adopted = document.importNode(svg, true);
  for (const side of ["width", "height"]) {
    adopted.style.setProperty(`--${side}`, `${svg.getAttribute(side)}px`);
  }
  return adopted;
}

function enliven(card, index) {
  card.setAttribute("role", "button");
  card.setAttribute("aria-label", `Step ${index + 1}: ${trace[index].primitive}, ${trace[index].kind}`);
  card.addEventListener("click", () => go(index + 1));
  pointable(card, () => (index < cursor ? lightOf(trace[index]) : null));
}

/** Show the network as it is after some steps, and stop playing. */
function go(steps) {
  clearTimeout(timer);
  timer = null;
  $("play").textContent = "Play";
  cursor = Math.max(0, Math.min(steps, trace.length));
  const current = Math.max(cursor - 1, 0);
  cards().forEach((card, index) => {
    card.classList.toggle("waiting", index >= cursor);
    card.classList.toggle("current", index === cursor - 1);
    card.setAttribute("tabindex", index === current ? 0 : -1);
  });
  for (const part of $("graph").querySelectorAll("[data-expands]")) {
    part.classList.toggle("unknown", part.dataset.expands >= cursor);
  }
  for (const wire of $("graph").querySelectorAll("[data-from]")) {
    wire.classList.toggle("waiting", wire.dataset.from >= cursor);
  }
  $("cursor").value = cursor;
  $("before").setAttribute("aria-pressed", cursor === 0);
  $("after").setAttribute("aria-pressed", cursor === trace.length);
  $("words").hidden = cursor < trace.length || !$("words").querySelector("li");
  fill($("step"), cursor ? described(trace[current]) : beforeRunning());
  if (trace.length) reveal(cards()[current], $("graph"));
  pin(lightOf(trace[cursor - 1]));
}

function beforeRunning() {
  return [
    h("h3", {}, "Before execution"),
    h("p", { class: "faint" }, `This is the meaning that the grammar found, without seeing the picture
      or the memory. Each step will bind one ?variable. Step forward to run them one at a time.`),
  ];
}

function described(step) {
  const row = (name, text) => [h("dt", {}, name), h("dd", {}, text)];
  return [
    h("p", { class: "faint" }, `Step ${cursor} of ${trace.length}`),
    h("h3", {}, h("code", {}, step.primitive), h("span", { class: `kind ${step.kind}` }, step.kind)),
    step.about && h("p", { class: "faint" }, step.about),
    h("dl", {}, step.inputs.map((given) => row(given.name, given.text)),
      row("gives", h("b", { class: step.failure ? "stopped" : "" }, step.text))),
    step.matter && h("h4", {}, `Probability: ${step.matter}`),
    h("ul", { class: "odds" }, step.probabilities.map(odds)),
  ];
}

function odds({ label, object, probability, text }) {
  const row = h("li", {}, h("span", {}, label), h("b", {}, text));
  row.style.setProperty("--share", `${100 * probability}%`);
  return object === null ? row : pointable(row, () => ({ objects: [object] }));
}

function play(from) {
  go(from);
  if (cursor === trace.length) return;
  $("play").textContent = "Pause";
  timer = setTimeout(() => play(cursor + 1), PLAY_MS);
}

$("before").addEventListener("click", () => go(0));
$("after").addEventListener("click", () => go(trace.length));
$("back").addEventListener("click", () => go(cursor - 1));
$("forward").addEventListener("click", () => go(cursor + 1));
$("cursor").addEventListener("input", (event) => go(event.target.valueAsNumber));
$("play").addEventListener("click", () => (timer ? go(cursor) : play((cursor % trace.length) + 1)));
$("graph").addEventListener("keydown", (event) => {
  const move = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1, Enter: 0, " ": 0 }[event.key];
  if (move === undefined || !trace.length) return;
  event.preventDefault();
  go(Math.max(cursor + move, 1));
  cards()[cursor - 1].focus();
});
