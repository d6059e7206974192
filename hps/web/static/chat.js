// The chat's messages and suggested questions.

import { $, fill, h, tone } from "./dom.js";

export function clearChat(perceived) {
  fill($("log"), !perceived && h("p", { class: "note" },
    "This is not a scene that I can reason about, so every answer is a backend's guess."));
}

/** Add the turns that are not shown yet, and drop those undone. `inspect(number)` opens one. */
export function showTurns(turns, inspect) {
  const shown = [...$("log").querySelectorAll(".turn")];
  shown.slice(turns.length).forEach((element) => element.remove());
  $("log").append(...turns.slice(shown.length).map((turn) => exchange(turn, inspect)));
  showEnd();
}

function showEnd() {
  $("log").scrollTop = $("log").scrollHeight;
}

function exchange(turn, inspect) {
  const own = turn.speaker === "agent";
  const flagged = tone(turn) !== "fine" || turn.confidence < 0.9;
  const attributes = { class: `agent ${tone(turn)}`, title: "Show the reasoning" };
  return h("div", { class: "turn" },
    !own && h("p", { class: "user" }, turn.utterance),
    h("button", { ...attributes, click: () => inspect(turn.number) },
      h("span", {}, own ? turn.utterance : turn.text), flagged && h("small", {}, turn.verdict)));
}

export function markTurn(number) {
  $("log").querySelectorAll(".agent").forEach((reply, index) => {
    reply.setAttribute("aria-current", index + 1 === number);
  });
}

export function showSuggestions(questions, say) {
  const focused = $("suggestions").contains(document.activeElement);
  fill($("suggestions"), questions.map((text) => h("button", { click: () => say(text) }, text)));
  if (focused) ($("suggestions").firstElementChild ?? $("utterance")).focus({ preventScroll: true });
}

new ResizeObserver(showEnd).observe($("log"));
