// Show what the address asks for, and keep the address up to date.

const SHEETS = new Map([
  ["clusters", () => groupsView("cluster")],
  ["topics", () => groupsView("topic")],
  overview.periods && ["trends", trendsView],
  overview.contrast && ["groups", contrastView],
  ["corpus", corpusView],
].filter(Boolean));
const SETTLE_MS = 250; // Safari refuses more than a few changes of address a second
const [panel, sheet] = [byId("panel"), byId("sheet")];
const map = new TagMap(byId("canvas"), {
  tooltip: byId("tooltip"),
  controls: byId("controls"),
  open: (tag) => go(tagAddress(tag)),
  steered: () => {
    state.options.view = map.camera.view;
    rememberSoon();
  },
});
let [settling, showing] = [0, 0];

function remember() {
  clearTimeout(settling);
  rewriteAddress({ view: map.camera.view, scroll: [scrollY, panel.scrollTop] });
}

function rememberSoon() {
  clearTimeout(settling);
  const address = location.hash;
  settling = setTimeout(() => location.hash === address && remember(), SETTLE_MS);
}

function go(address) {
  remember();
  const whole = location.href.split("#")[0] + (address.includes("&colour=") ? address : withOptions(address, {}));
  if (whole === location.href) history.replaceState(null, "", whole);
  else history.pushState(null, "", whole);
  show();
}

function colourBy(kind) {
  state.colour = kind;
  if (isGrouping(state.route)) return go(`#map&view=${map.camera.view}`);
  refresh();
}

// What the panel shows, which hashtags are lit, and where the camera goes unless the address says.
async function panelScene() {
  const { camera } = map;
  const group = isGrouping(state.route) && groups[state.route].find(({ id }) => String(id ?? "") === state.value);
  if (group) return { view: () => groupView(group), lit: group.members, frame: () => camera.show(group.members) };
  if (state.route !== "tag" || !state.value) return { view: introView, frame: () => camera.showAll() };
  let why = overview.served ? "There is no such hashtag here." : `This report has no card for it.${beyondReport()}`;
  const card = await loadCard(state.value).catch(() => void (why = "The server does not answer."));
  if (!card) return { view: () => missingView(state.value, why), frame: () => {} };
  const [tag, ...near] = [card, ...card.nearest].map(({ hashtag }) => known.get(hashtag));
  const lit = [tag, ...near].filter(onMap);
  const frame = () => (onMap(tag) ? camera.flyTo(tag.x, tag.y, Math.max(camera.zoom, camera.readingZoom)) : camera.show(lit));
  return { view: () => cardView(card), lit: lit.length ? lit : null, selected: onMap(tag) ? tag : null, frame };
}

// `focus` is the id of a control that keeps the focus, or false to leave it be. By default the heading takes it.
async function show(focus) {
  const turn = ++showing;
  readAddress();
  const tab = SHEETS.has(state.route) ? state.route : "map";
  const scene = tab === "map" ? await panelScene() : null;
  if (turn !== showing) return;
  discardCharts();
  const view = await (scene?.view ?? SHEETS.get(tab))();
  if (turn !== showing) return;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  sheet.hidden = Boolean(scene);
  byId("explorer").hidden = !scene;
  const container = scene ? panel : sheet;
  (scene ? sheet : panel).replaceChildren();
  container.replaceChildren(el("div", {}, view));
  document.title = `${container.querySelector("h1").textContent} · tagsense`;
  if (scene) {
    byId("legend").replaceChildren(...legend(colourBy));
    map.camera.measure();
    map.recolour();
    map.highlight(scene.lit, scene.selected);
    if (!map.camera.restore(state.options.view ?? history.state?.view)) scene.frame();
  }
  const [top, panelTop] = history.state?.scroll ?? [0, 0];
  scrollTo(0, top);
  panel.scrollTop = panelTop;
  if (focus !== false) ((focus && byId(focus)) || container.querySelector("h1")).focus({ preventScroll: true });
}

// Shows the same view again, after a control in it has changed the state.
function refresh() {
  remember();
  show(document.activeElement.id);
}

function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  map.redraw();
  for (const plot of plots.keys()) plot.redraw(false, true);
}

// A sandboxed frame, as in a notebook, has no storage.
function storedTheme(theme) {
  try {
    if (theme) localStorage.setItem("tagsense-theme", theme);
    return localStorage.getItem("tagsense-theme");
  } catch {
    return theme;
  }
}

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const applyTheme = (theme) => setDark(theme ? theme === "dark" : darkScheme.matches);
darkScheme.addEventListener("change", () => applyTheme(storedTheme()));
const clicks = {
  theme: () => applyTheme(storedTheme(document.documentElement.classList.contains("dark") ? "light" : "dark")),
  "zoom-in": () => map.zoomBy(2),
  "zoom-out": () => map.zoomBy(0.5),
  "zoom-all": () => map.showAll(),
  "save-map": () => savePicture(map.canvas, `Map of hashtags by ${state.colour}`, listed(state.colour)),
  skip: () => document.querySelector("h1").focus(),
};
for (const [id, act] of Object.entries(clicks)) byId(id).addEventListener("click", act);
// In a notebook's frame, a plain link would resolve against the notebook's own address.
document.addEventListener("click", (event) => {
  const address = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(address);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && (state.value || isGrouping(state.route))) go("#map");
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("search").focus();
});
for (const scrolled of [window, panel]) scrolled.addEventListener("scroll", rememberSoon);
addEventListener("popstate", () => show());
history.scrollRestoration = "manual";

const follow = (text) => go(isLink(text) ? text.slice(text.indexOf("#")) : tagAddress({ hashtag: text }));
byId("finder").prepend(searchBox("search", "Find a hashtag", (tag) => go(tagAddress(tag)), follow));
for (const link of document.querySelectorAll("nav a")) link.hidden = link.hash !== "#map" && !SHEETS.has(link.hash.slice(1));
applyTheme(storedTheme());
show(false);
