// dom.js: making elements. Text only ever enters the page as a text node, never as markup.
"use strict";

function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function button(attributes, text, onClick) {
  const node = html("button", { type: "button", ...attributes }, text);
  node.addEventListener("click", onClick);
  return node;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text) {
  return ruler.measureText(text).width;
}

// Cuts out the middle, as a path has its name at the end.
function shortened(text, room) {
  if (widthOf(text) <= room) return text;
  const letters = [...text];
  for (let kept = Math.min(letters.length - 1, Math.floor(room / 3)); kept > 1; kept--) {
    const head = Math.floor(kept / 3);
    const cut = letters.slice(0, head).join("") + "…" + letters.slice(head - kept).join("");
    if (widthOf(cut) <= room) return cut;
  }
  return "…";
}
