// The screens for an export of posts: read it, explore it, give it topics, and download results.

const EXPORTS = "CSV, Excel, JSON, Parquet or a zip, from any site. Drop several files to read them together.";
const COLUMNS = { text: "Text", id: "Id", date: "Date", author: "Author" };
const NO_TOPIC = "none";
const place = (name, tab = "explore") => `#${new URLSearchParams({ analysis: name, tab })}`;

function homeScreen() {
  const saved = bench.analyses.map((name) => el("li", {}, el("a", { href: place(name) }, ownDirection(name))));
  showScreen(
    heading("What do these hashtags mean?"),
    bench.read_only ? callout(`Note: ${bench.read_only}.`) : [
      lede("Drop in an export of posts. It is analysed on this computer, and goes nowhere else."),
      dropZone("Drop an export here, or choose a file", EXPORTS, (files) => openPreview(files)),
    ],
    saved.length > 0 && section("Earlier analyses", null, el("ul", { class: "saved" }, saved)),
    bench.folder && section("Where your work is kept", null, el("p", { class: "lines" }, bench.folder)),
  );
}

// With `addTo`, the posts go into that analysis. The address changes so that the browser's Back works.
function openPreview(files, addTo) {
  history.pushState(null, "", `${location.hash || "#"}&preview`);
  return previewScreen(files, {}, addTo);
}

async function previewScreen(files, reading, addTo, typedName) {
  const found = await load("preview", { files, reading });
  if (!found) return;
  const name = textInput(typedName ?? freeName(files[0].split(".")[0]));
  const change = (option) => async (value) => {
    await previewScreen(files, { ...reading, [option]: value || null }, addTo, name.value);
    byId(option)?.focus();
  };
  const choice = (label, option, automatic, choices) =>
    field(label, select([["", automatic], ...choices], reading[option] ?? "", change(option), { id: option }));
  const columns = Object.entries(COLUMNS).map(([role, label]) => {
    const automatic = reading[`${role}_column`] ? "Find it for me" : found.chosen[role] ? `${found.chosen[role]} (found)` : "None found";
    return choice(label, `${role}_column`, automatic, found.columns.map((column) => [column, column]));
  });
  const start = async () => {
    starter.disabled = true;
    const made = await act(addTo ? "add" : "analyze", { files, reading, name: addTo ?? name.value.trim() });
    starter.disabled = false;
    if (made) go(place(made.name));
    else starter.focus();
  };
  const starter = mainButton(addTo ? "Add these posts" : "Analyse", start, { disabled: found.problem ? "" : null });
  onEnter(name, () => starter.click());
  const post = (each) => [
    figure(each.created_at?.slice(0, 16).replace("T", " ") ?? ""), ownDirection(each.author ?? ""),
    ownDirection(shorten(each.text ?? "", 240), "long"), ownDirection(each.hashtags.map((tag) => `#${tag}`).join(" ")),
  ];
  showScreen(
    heading(addTo ? `Add posts to ${addTo}` : "Check the columns"),
    lede(ownDirection(files.join(", ")), found.format && ` was read as ${found.format}.`),
    row(columns),
    row(
      choice("Dates are written", "date_format", "Find out for me", [["dmy", "Day first"], ["mdy", "Month first"], ["none", "Ignore dates"]]),
      choice("Hashtags as on", "site", "Find out for me", found.sites.map((site) => [site, site])),
      choice("Encoding", "encoding", "Find out for me", [["cp1252", "Western (Windows)"], ["cp1251", "Cyrillic (Windows)"], ["cp1256", "Arabic (Windows)"], ["gb18030", "Chinese"], ["cp932", "Japanese"], ["cp949", "Korean"]]),
    ),
    row(!addTo && field("Name of the analysis", name), starter, button("Back", () => history.back())),
    found.problem ? callout(found.problem) : sheet(["Date (UTC)", "Author", "Text", "Hashtags"], found.posts.map(post), "stacked"),
  );
}

function freeName(stem) {
  for (let count = 1; ; count++) {
    const name = count > 1 ? `${stem} ${count}` : stem;
    if (!bench.analyses.includes(name)) return name;
  }
}

// The column whose groups are compared. The choice holds for the explorer and the downloads.
function groupMenu(name, { groups }, onchange) {
  const choose = (column) => {
    localStorage.setItem(`groups of ${name}`, column);
    onchange?.(column);
  };
  const choices = [["", "No groups"], ...groups.map((column) => [column, `By ${column}`])];
  return select(choices, localStorage.getItem(`groups of ${name}`), choose, { "aria-label": "Groups to compare" });
}

const explorerAddress = (name) => `analyses/${encodeURIComponent(name)}/`;

async function exploreScreen(name) {
  const show = async (by, view = "") => {
    showScreen();
    if (await load("explore", { name, by: by || null }, { quiet: true }))
      byId("bench").replaceChildren(el("iframe", { title: `A map of the hashtags of ${name}`, src: explorerAddress(name) + view }));
  };
  if (bench.read_only) return show();
  const about = await load("about", { name }, { quiet: true });
  if (!about) return;
  const menu = byId("grouping").appendChild(groupMenu(name, about, (by) => show(by, by && "#groups")));
  await show(menu.value);
}

function addScreen(name) {
  showScreen(
    heading(`Add posts to ${name}`), lede("Posts that it has already are not counted twice."),
    dropZone("Drop a newer export here, or choose a file", EXPORTS, (files) => openPreview(files, name)),
  );
}

async function topicsScreen(name, change = {}, before = []) {
  const found = await load("topics", { name, ...change });
  if (!found) return;
  const scrolled = document.querySelector(".sheet")?.scrollTop ?? 0;
  const focused = document.activeElement.id;
  const typed = textInput(found.topics.join(", "), { id: "topic-names", placeholder: "health, climate and energy, economy" });
  const apply = () => {
    const topics = typed.value.split(/[,،，、]/).map((topic) => topic.trim()).filter(Boolean);
    const kept = Object.entries(found.labels).filter(([, topic]) => topic === NO_TOPIC || topics.includes(topic));
    topicsScreen(name, { topics, labels: Object.fromEntries(kept) });
  };
  onEnter(typed, apply);
  const choices = [[NO_TOPIC, "No topic"], ...found.offered.map((topic) => [topic, topic])];
  const hasFollowed = (each, at) => before[at] && before[at].topic !== each.topic && !Object.hasOwn(found.labels, each.hashtag);
  const followed = before.length > 0 && ` After your correction, ${counted(found.rows.filter(hasFollowed).length, "other")} changed.`;
  const line = (each, at) => {
    const correct = (topic) => {
      found.labels = { ...found.labels, [each.hashtag]: topic }; // the next correction may come before the answer
      topicsScreen(name, { topics: found.offered, labels: found.labels }, found.rows);
    };
    const isCorrected = Object.hasOwn(found.labels, each.hashtag);
    return [
      el("a", { href: `${explorerAddress(name)}#tag=${encodeURIComponent(each.hashtag)}`, target: "_blank" }, ownDirection(`#${each.spelling}`)),
      figure(number(each.posts)),
      select(choices, each.topic ?? NO_TOPIC, correct, { id: `topic-${at}`, "aria-label": `Topic of #${each.hashtag}` }),
      figure(isCorrected ? "your choice" : `${each.confidence == null ? "" : percent(each.confidence)}${hasFollowed(each, at) ? ", just changed" : ""}`),
    ];
  };
  showScreen(
    heading("Topics"), lede("Type your own topics, in English or in the posts' language. Correct a hashtag, and others like it follow."),
    row(field("Topics, between commas", typed, true), mainButton("Use these topics", apply)),
    note(found.rows.length < found.count && `These are the ${found.rows.length} most used of ${number(found.count)} hashtags. `, "The map and the downloads use these topics too.", followed),
    sheet(["Hashtag", "Posts", "Topic", "Confidence"], found.rows.map(line)),
  );
  document.querySelector(".sheet").scrollTop = scrolled;
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

const [TABLES, FIGURES] = [["xlsx", "csv"], ["svg", "png", "pdf"]];
const DOWNLOADS = [
  ["report", "The explorer page", "One file to pass on. It quotes public posts, and names no author.", ["html"]],
  ["report-no-posts", "The page without quotes", "For sensitive posts.", ["html"]],
  ["definitions", "Definitions", "What each hashtag means: a codebook.", TABLES],
  ["topics", "Topics of hashtags", "", TABLES],
  ["post-topics", "Topics of posts", "", TABLES],
  ["clusters", "Clusters", "", TABLES],
  ["map", "Map", "", [...FIGURES, ...TABLES]],
  ["trends", "Trends", "The hashtags above, or the five most used, by group if you chose one.", [...FIGURES, ...TABLES]],
  ["bursts", "Bursts", "When a hashtag took off.", [...FIGURES, ...TABLES]],
  ["contrast", "Contrast", "The hashtags that mark each group.", [...FIGURES, ...TABLES]],
  ["drift", "Drift", "Hashtags that changed meaning.", TABLES],
  ["variants", "Spellings", "Variants of one hashtag.", TABLES],
  ["posts", "Posts", "A row for each post and hashtag, with your own columns.", TABLES],
  ["graph", "Graph", "Nearest hashtags, for Gephi.", ["gexf"]],
  ["methods", "Methods", "The paragraph below, with its references.", ["txt"]],
];

async function downloadsScreen(name) {
  const about = await load("about", { name }, { quiet: true });
  if (!about) return;
  const tags = textInput("", { placeholder: "#first #second" });
  const by = groupMenu(name, about);
  const line = ([table, title, hint, endings]) => [
    [el("strong", {}, title), hint && note(hint)],
    endings.map((ending) => {
      const given = () => ({ name, table, ending, tags: tags.value.split(/[\s,]+/).filter(Boolean), by: by.value || null });
      return button(ending.toUpperCase(), () => download("download", given()), { "aria-label": `${title} as ${ending.toUpperCase()}` });
    }),
  ];
  showScreen(
    heading("Downloads"), el("p", { class: "lede lines" }, about.summary),
    row(field("Hashtags to follow over time", tags, true), field("Groups to compare", by)),
    sheet(["What", "Download as"], DOWNLOADS.map(line), "whole"),
    section("A paragraph on methods", null, el("p", { class: "lines" }, about.methods)),
  );
}
