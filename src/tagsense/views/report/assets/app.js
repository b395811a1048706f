// The address decides what is shown: #map, #tag=nba, #cluster=3, #topic=sport, #clusters, #topics, #corpus.

const SHEETS = new Map([
  ["clusters", () => groupsView("cluster")],
  ["topics", () => groupsView("topic")],
  ["corpus", corpusView],
]);
const [panel, sheet] = [byId("panel"), byId("sheet")];
const go = (address) => (location.hash === address ? show() : (location.hash = address));
const map = new TagMap(byId("canvas"), byId("tooltip"), (tag) => {
  state.holdCamera = true;
  go(tag ? tagAddress(tag) : "#map");
});

function route() {
  const [name, value] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  return { name, value };
}

function present(container, view) {
  container.replaceChildren(el("div", {}, view));
  container.scrollTop = 0;
  document.title = `${container.querySelector("h1").textContent} · tagsense`;
}

function setColourBy(kind) {
  state.colourBy = kind;
  for (const button of document.querySelectorAll("[data-colour]")) {
    button.setAttribute("aria-pressed", button.dataset.colour === kind);
  }
  map.recolour();
}

async function showTag(text, moving) {
  let why = `There is no such hashtag here.${beyondReport()}`;
  const card = await loadCard(text).catch(() => void (why = "The server does not answer."));
  if (route().value !== text) return;
  present(panel, card ? cardView(card) : missingView(text, why));
  const tag = card && tagsByKey.get(card.hashtag);
  const near = (card?.nearest ?? []).map(({ hashtag }) => tagsByKey.get(hashtag)).filter(Boolean);
  const lit = tag ? [tag, ...near] : near;
  map.highlight(lit.length ? lit : null, tag);
  if (tag) map.camera.flyTo(tag.x, tag.y, Math.max(map.camera.zoom, map.camera.readingZoom));
  else if (near.length && moving) map.camera.show(near);
}

function showGroup(group, moving) {
  setColourBy(group.kind);
  present(panel, groupView(group));
  map.highlight(group.members);
  if (moving) map.camera.show(group.members);
}

async function show({ focus = true } = {}) {
  const { name, value } = route();
  const moving = !state.holdCamera;
  state.holdCamera = false;
  const tab = SHEETS.has(name) ? name : "map";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  sheet.hidden = tab === "map";
  byId("explorer").hidden = tab !== "map";
  map.camera.measure();
  const group = Object.hasOwn(groups, name) && listed(name).find(({ id }) => String(id ?? "") === value);
  if (tab !== "map") present(sheet, SHEETS.get(tab)());
  else if (name === "tag" && value) await showTag(value, moving);
  else if (group) showGroup(group, moving);
  else {
    present(panel, introView(map));
    map.highlight(null);
    if (moving) map.camera.showAll();
  }
  if (!focus) return;
  scrollTo(0, 0);
  (tab === "map" ? panel : sheet).querySelector("h1")?.focus({ preventScroll: true });
}

function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  map.recolour();
}

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
darkScheme.addEventListener("change", () => setDark(darkScheme.matches));
byId("theme").addEventListener("click", () => setDark(!document.documentElement.classList.contains("dark")));
byId("zoom-in").addEventListener("click", () => map.camera.zoomBy(2));
byId("zoom-out").addEventListener("click", () => map.camera.zoomBy(0.5));
byId("zoom-all").addEventListener("click", () => map.camera.showAll());
for (const button of document.querySelectorAll("[data-colour]")) {
  button.addEventListener("click", () => {
    setColourBy(button.dataset.colour);
    state.holdCamera = true;
    if (Object.hasOwn(groups, route().name)) go("#map");
    else show({ focus: false });
  });
}
// In a notebook's frame, a plain link would resolve against the notebook's own address.
document.addEventListener("click", (event) => {
  const address = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(address);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && route().value && go("#map"));
addEventListener("hashchange", () => show());

setUpSearch((tag) => go(tagAddress(tag)));
setDark(darkScheme.matches);
setColourBy(state.colourBy);
show({ focus: false });
