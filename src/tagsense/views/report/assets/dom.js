// Building elements. Text only ever enters the page as text nodes and attribute values.

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const el = (name, attributes = {}, ...children) => fill(document.createElement(name), attributes, children);
const svg = (name, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

const number = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const times = (ratio) => `${ratio >= 10 ? number(Math.round(ratio)) : ratio.toFixed(1)}×`;
const iso = (seconds) => new Date(seconds * 1000).toISOString();
const [days, hours] = [{}, { timeStyle: "short" }].map((time) => new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC", ...time }));
const when = ({ start, end }) => (start % 86400 || (end + 1) % 86400 ? hours : days).formatRange(start * 1000, end * 1000);
const languageNames = new Intl.DisplayNames("en", { type: "language" });
const languageName = (code) => (code !== "und" && /^[a-z]{2,3}$/.test(code) ? languageNames.of(code) : "not known");
const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function shorten(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

// For a canvas or a drawing: a right-to-left hashtag has its sign on the right.
const isolated = (text) => `\u2068${text}\u2069`;
const FONT = getComputedStyle(document.body).fontFamily;
const cssColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

const heading = (...children) => el("h1", { tabindex: -1 }, children);
const note = (...children) => el("p", { class: "note" }, children);
const figure = (text) => el("span", { class: "figure" }, text);
const dot = (colour) => el("span", { class: `dot ${colour}` });
const section = (title, aside, ...children) =>
  el("section", {}, el("h2", {}, title, aside && el("span", { class: "note" }, aside)), children);

const lede = (...children) => el("p", { class: "lede" }, children);
const callout = (text) => el("p", { class: "callout", role: "note" }, text);
const spaced = (nodes, between = " ") => nodes.map((node, at) => [at > 0 && between, node]);
const outLink = (url, text) =>
  url?.startsWith("https://") ? el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text) : text;

// Buttons of which one is pressed. `choices` maps each value to its label.
function toggle(name, choices, chosen, choose) {
  const button = ([value, label]) =>
    el("button", { id: `${name}-${value}`.replaceAll(" ", "-"), "aria-pressed": value === chosen, onclick: () => choose(value) }, label);
  return el("div", { class: "switch", role: "group", "aria-label": name }, Object.entries(choices).map(button));
}

function bar(share, colour) {
  const node = el("span", { class: `bar ${colour}` });
  node.style.width = `${100 * share}%`;
  return node;
}
