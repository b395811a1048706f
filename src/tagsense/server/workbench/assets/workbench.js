// Shows the screen that the address names, so that Back and reloading work.

const TABS = { explore: ["Explore", exploreScreen], topics: ["Topics", topicsScreen], downloads: ["Downloads", downloadsScreen], add: ["Add posts", addScreen] };
let bench;

function go(address) {
  if (location.hash === address) route();
  else location.hash = address;
}

async function route() {
  try {
    bench = await request("GET", "workbench");
  } catch (error) {
    return announce(error.message, true);
  }
  const asked = new URLSearchParams(location.hash.slice(1));
  const name = asked.get("analysis");
  const tab = Object.hasOwn(TABS, asked.get("tab")) ? asked.get("tab") : "explore";
  const link = (href, label, isCurrent) => el("a", { href, "aria-current": isCurrent ? "page" : null }, label);
  const places = name
    ? Object.entries(TABS).map(([key, [label]]) => link(place(name, key), label, key === tab))
    : [link("#", "Analyse posts", !asked.has("desk")), link("#desk", "Bilingual desk", asked.has("desk"))];
  byId("places").replaceChildren(...(name ? [link("#", "All analyses")] : []), ...(bench.read_only ? [] : places));
  byId("subject").textContent = name;
  byId("grouping").replaceChildren();
  document.title = `${name ?? "Workbench"} · tagsense`;
  await (name ? TABS[tab][1](name) : asked.has("desk") ? deskScreen() : homeScreen());
}

// Takes up the work that a page began before it was reloaded or closed. A screen asks for its own contents again.
async function resume() {
  const toAnalysis = (made) => go(place(made.name));
  const toDesk = (made) => (showDrafts(made), go("#desk"));
  const ends = { analyze: toAnalysis, add: toAnalysis, download: save, export: save, check: toDesk, translate: toDesk, learn: () => {} };
  for (const { id, action } of (await request("GET", "workbench")).jobs)
    if (ends[action]) follow(request("GET", `workbench/jobs/${id}`)).then((made) => made && ends[action](made));
}

const dark = matchMedia("(prefers-color-scheme: dark)");
const theme = () => localStorage.getItem("tagsense-theme") ?? (dark.matches ? "dark" : "light"); // the explorer's switch
const followTheme = () => document.documentElement.classList.toggle("dark", theme() === "dark");
dark.addEventListener("change", followTheme);
addEventListener("storage", followTheme);
followTheme();
addEventListener("hashchange", route);
// A file dropped beside a drop zone would otherwise replace the page.
for (const event of ["dragover", "drop"]) addEventListener(event, (each) => each.target.type !== "file" && each.preventDefault());
resume().finally(route);
