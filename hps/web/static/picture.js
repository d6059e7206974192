// The picture, and lighting up parts of it. A light is {objects: numbers, maps?: PNG urls}.

import { $, fill, h } from "./dom.js";

let objects = new Map();
let pinned = null;
let wanted = null;

export function showPicture(url) {
  $("picture").src = url;
}

export function showObjects(records) {
  objects = new Map(records.map((record) => [record.object, record]));
  pin(null);
}

/** Keep a light on while nothing is pointed at. */
export function pin(light) {
  pinned = light;
  shine(light);
}

/** Light up what `light()` gives while an element is pointed at or has the focus. */
export function pointable(element, light) {
  for (const name of ["pointerenter", "focus"]) element.addEventListener(name, () => shine(light()));
  for (const name of ["pointerleave", "blur"]) element.addEventListener(name, () => shine(pinned));
  return element;
}

async function decoded(url) {
  const image = h("img", { src: url });
  await image.decode();
  return image;
}

async function shine(light) {
  wanted = light;
  const known = (light?.objects ?? []).map((number) => objects.get(number)).filter(Boolean);
  const maps = await Promise.all((light?.maps ?? known.map((o) => o.attention)).map(decoded));
  if (wanted !== light) return;
  if (light) drawVeil(maps);
  $("stage").classList.toggle("lit", Boolean(light));
  fill($("badges"), known.map(badge));
}

function badge({ object, badge: [x, y] }) {
  const element = h("span", {}, `#${object}`);
  Object.assign(element.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  return element;
}

function drawVeil(maps) {
  const canvas = $("veil");
  const { width, height } = Object.assign(canvas, {
    width: $("picture").clientWidth,
    height: $("picture").clientHeight,
  });
  const pen = canvas.getContext("2d");
  const stamp = () => maps.forEach((map) => pen.drawImage(map, 0, 0, width, height));
  pen.fillStyle = "rgb(10 14 26 / 58%)";
  pen.fillRect(0, 0, width, height);
  Object.assign(pen, { shadowColor: "white", shadowBlur: 7, filter: "blur(1.5px)" });
  for (let times = 0; times < 4; times++) stamp();
  Object.assign(pen, { shadowColor: "transparent", globalCompositeOperation: "destination-out" });
  for (let times = 0; times < 2; times++) stamp();
}
