// Joins the page to the JSON API that docs/web.md describes.

import { clearChat, markTurn, showSuggestions, showTurns } from "./chat.js";
import { $, fill, h } from "./dom.js";
import { browse, showMemory } from "./memory.js";
import { showTurn } from "./network.js";
import { pin, showObjects, showPicture } from "./picture.js";

let here = null; // the address of the conversation
let queue = Promise.resolve();
let waiting = 0;

async function call(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. Is hps serve still running?");
  });
  const body = await response.json().catch(() => null);
  if (response.ok) return body;
  const detail = body?.detail ?? `the server failed with status ${response.status}`;
  throw new Error(detail[0].toUpperCase() + detail.slice(1));
}

/** Run tasks one at a time and in order, and show why one failed. */
function enqueue(task) {
  const count = (change) => document.body.setAttribute("aria-busy", (waiting += change) > 0);
  count(1);
  queue = queue
    .then(() => fill($("problem")))
    .then(task)
    .catch((error) => fill($("problem"), error.message))
    .finally(() => count(-1));
}

/** Read or write a setting. A browser may forbid storage, and the page works without it. */
function stored(place, key, value) {
  try {
    return value ? window[place].setItem(key, value) : window[place].getItem(key);
  } catch {
    return null;
  }
}

async function show(conversation, latest) {
  const address = `api/conversations/${conversation.id}`;
  if (address !== here) {
    here = address;
    stored("sessionStorage", "conversation", here);
    showPicture(`${here}/picture`);
    clearChat(conversation.perceived);
    $("export").href = `${here}/export.html`;
  }
  const { turns } = conversation;
  showObjects(conversation.objects);
  showTurns(turns, (number) => enqueue(async () => inspect(await call(`${here}/turns/${number}`))));
  showSuggestions(conversation.suggestions, say);
  showMemory(conversation);
  $("undo").disabled = turns.at(-1)?.speaker !== "user";
  inspect(latest ?? (turns.length ? await call(`${here}/turns/${turns.length}`) : null));
}

function inspect(turn) {
  showTurn(turn);
  markTurn(turn?.number);
  browse(turn?.timestep ?? 0);
}

async function begin(query, body) {
  const conversation = await call(`api/conversations${query}`, { method: "POST", body });
  if (here) await call(here, { method: "DELETE" });
  await show(conversation);
}

function say(utterance) {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify({ utterance }) };
  enqueue(async () => {
    const turn = await call(`${here}/turns`, request).catch((error) => {
      $("utterance").value ||= utterance;
      throw error;
    });
    await show(await call(here), turn);
  });
}

function upload(file) {
  if (file) enqueue(() => begin("", file));
}

function introduce(open) {
  $("intro").hidden = !open;
  $("about").setAttribute("aria-expanded", open);
  if (!open) stored("localStorage", "introduced", "yes");
}

$("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  const utterance = $("utterance").value.trim();
  $("utterance").value = "";
  if (utterance) say(utterance);
});
$("undo").addEventListener("click", () =>
  enqueue(async () => show(await call(`${here}/turns/last`, { method: "DELETE" }))));
$("choose").addEventListener("click", () => $("gallery").showModal());
$("upload").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", () => {
  upload($("file").files[0]);
  $("file").value = "";
});
$("stage").addEventListener("dragover", (event) => event.preventDefault());
$("stage").addEventListener("drop", (event) => {
  event.preventDefault();
  upload(event.dataTransfer.files[0]);
});
$("stage").addEventListener("click", () => pin(null));
document.addEventListener("keydown", (event) => event.key === "Escape" && pin(null));
$("about").addEventListener("click", () => introduce($("intro").hidden));
$("dismiss").addEventListener("click", () => {
  introduce(false);
  $("about").focus();
});

introduce(!stored("localStorage", "introduced"));
enqueue(async () => {
  fill($("samples"), (await call("api/samples")).map((number) =>
    h("button", { click: () => enqueue(() => begin(`?sample=${number}`)) },
      h("img", { loading: "lazy", src: `api/samples/${number}`, alt: `Sample ${number}` }))));
  const earlier = stored("sessionStorage", "conversation");
  const resumed = earlier && (await call(earlier).catch(() => null));
  await (resumed ? show(resumed) : begin("?sample=0"));
});
