// The bilingual desk: learn a glossary, review it, and translate or check a sheet of drafts.

const SHOWN_ENTRIES = 200;
const SIGNS = { hashtag: "#" };
const nameOf = (code) => (/^[a-z]{2,3}(-[a-z]{2})?$/i.test(code) ? languageNames.of(code) : code);
const drafts = el("div"); // the last sheet's findings, which outlast a visit to another screen
function showDrafts(result) {
  drafts.replaceChildren(draftsView(result));
  drafts.querySelector("a")?.focus();
  drafts.scrollIntoView({ block: "nearest" });
}

async function deskScreen() {
  const languages = JSON.parse(localStorage.getItem("languages")) ?? { source_lang: "en", target_lang: "fr" };
  const language = (label, side) => {
    const onchange = (event) => {
      localStorage.setItem("languages", JSON.stringify({ ...languages, [side]: event.target.value.trim() }));
      deskScreen();
    };
    return field(label, textInput(languages[side], { size: 6, onchange }));
  };
  const glossary = glossaryView(languages);
  const learn = async (files, feeds) => glossary.show(await act("learn", { ...languages, files, feeds }));
  const feeds = [];
  const feed = (at, code) => dropZone(`The feed in ${nameOf(code)}`, "An export with dates", ([name], zone) => {
    zone.firstChild.textContent = feeds[at] = name;
    if (feeds[0] && feeds[1]) learn(feeds.splice(0), true);
  }, false);
  const run = (action) => async ([file]) => showDrafts(await act(action, { ...languages, file }));
  const engine = bench.model ? `With ${bench.model}` : "With a model on this computer";
  showScreen(
    heading("Bilingual desk"), lede("Your hashtags, handles and links done your way, and a check before you post."),
    row(language("From (a code such as en)", "source_lang"), language("To", "target_lang")),
    section("1. Learn from past posts", "Each file adds to what was learnt", row(
      feed(0, languages.source_lang), feed(1, languages.target_lang),
      dropZone("Or a sheet", "Posts beside their translations, a term list or TMX", (files) => learn(files, false)),
    )),
    section("2. Review the glossary", null, glossary.node),
    section("3. Translate or check drafts", null, row(
      dropZone("Translate a sheet", `${engine}. An empty column for the translations is filled.`, run("translate"), false),
      dropZone("Check a sheet", "Posts beside their translations, from anyone", run("check"), false),
    ), drafts),
  );
  glossary.show(await act("glossary", languages, { quiet: true }));
}

function glossaryView(languages) {
  let entries = [];
  const list = el("div");
  const search = textInput("", { oninput: () => draw() });
  const [source, target] = [textInput("", { placeholder: "#StanleyCup" }), textInput("", { placeholder: "#CoupeStanley" })];
  const correct = async (source, target) => show(await act("correct", { ...languages, source, target }, { quiet: true }));
  async function add() {
    if (!source.value.trim() || !(await correct(source.value.trim(), target.value.trim()))) return;
    [search.value, source.value, target.value] = [source.value.trim(), "", ""];
    draw();
  }
  for (const input of [source, target]) onEnter(input, add);
  const line = (entry) => {
    const written = (name) => (name ? `${SIGNS[entry.entry] ?? ""}${name}` : "");
    const onchange = (event) => correct(written(entry.source), (event.target.defaultValue = event.target.value).trim());
    return [
      ownDirection(written(entry.source)),
      textInput(written(entry.target), { onchange, id: `entry-${written(entry.source)}`, "aria-label": `Counterpart of ${written(entry.source)}` }),
      figure(number(entry.count)), figure(percent(entry.confidence)),
    ];
  };
  function draw() {
    const wanted = search.value.trim().replace(/^#/, "").toLowerCase();
    const found = entries.filter((entry) => `${entry.source} ${entry.target}`.toLowerCase().includes(wanted));
    const scrolled = list.firstChild?.scrollTop ?? 0;
    const editing = list.contains(document.activeElement) && document.activeElement;
    if (editing && editing.value !== editing.defaultValue) return; // the user is typing in the next row
    list.replaceChildren(
      found.length ? sheet([nameOf(languages.source_lang), nameOf(languages.target_lang), "Times seen", "Confidence"], found.slice(0, SHOWN_ENTRIES).map(line)) : "",
      note(`${number(found.length)} of ${number(entries.length)} entries.`, found.length > SHOWN_ENTRIES && ` The first ${SHOWN_ENTRIES} are shown.`),
    );
    list.firstChild.scrollTop = scrolled;
    if (editing?.id) byId(editing.id)?.focus({ preventScroll: true });
  }
  function show(result) {
    entries = result?.entries ?? entries;
    draw();
    return result;
  }
  const offer = (label, kind) => button(label, () => download("export", { ...languages, kind }));
  const node = el("div", {},
    row(field("Search", search, true), offer("Download for Excel", "sheet"), offer("Download for DeepL", "deepl")), list,
    row(field("New hashtag, handle, link or term", source), field("Its counterpart", target), button("Add", add)),
  );
  return { node, show };
}

function draftsView(result) {
  if (!result) return "";
  const line = (each) => [
    ownDirection(each.text, "long"), ownDirection(each.translation ?? "", "long"),
    el("ul", {}, each.findings.map((finding) => el("li", {}, finding))),
  ];
  return el("div", {},
    result.problem && callout(result.problem),
    row(
      el("a", { class: "button main", href: downloadAddress(result.file), download: result.file }, "Download the sheet"),
      el("p", {}, `${counted(result.count, "row")}, ${number(result.flagged)} with findings${result.flagged ? ", listed first" : ""}.`),
    ),
    sheet(["Post", "Translation", "Findings"], result.rows.map(line), "stacked"),
    result.rows.length < result.count && note(`The first ${result.rows.length} are shown. The sheet has them all.`),
  );
}
