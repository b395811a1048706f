// Building elements. Text only ever enters the page as text nodes and attribute values.

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const el = (name, attributes = {}, ...children) => fill(document.createElement(name), attributes, children);
const svg = (name, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

const number = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function shorten(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

const heading = (...children) => el("h1", { tabindex: -1 }, children);
const note = (...children) => el("p", { class: "note" }, children);
const figure = (text) => el("span", { class: "figure" }, text);
const dot = (colour) => el("span", { class: `dot ${colour}` });
const section = (title, aside, ...children) =>
  el("section", {}, el("h2", {}, title, aside && el("span", { class: "note" }, aside)), children);

function bar(share, colour) {
  const node = el("span", { class: `bar ${colour}` });
  node.style.width = `${100 * share}%`;
  return node;
}
