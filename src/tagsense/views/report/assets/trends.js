// Use over time, bursts, and the hashtags that mark each group of authors.

const MOST_LINES = 8; // one for each colour
const FIRST_LINES = 4;
const LISTED_BURSTS = 100;
const trendsAddress = (hashtags) => `#trends&tags=${hashtags.map(encodeURIComponent).join(",")}`;

function choosing(name) {
  return (value) => {
    setOption(name, value);
    refresh();
  };
}

async function tagLines() {
  const asked = state.options.tags?.split(",").filter(Boolean) ?? tags.slice(0, FIRST_LINES).map((tag) => tag.hashtag);
  const found = await Promise.all(asked.slice(0, MOST_LINES).map((text) => loadCard(text).catch(() => null)));
  return found.filter(Boolean).map((card, at) => ({ card, label: signed(card), colour: `c${at}`, counts: byPeriod(card.use) }));
}

function tagPicker(lines) {
  const chosen = lines.map(({ card }) => card.hashtag);
  const choose = (hashtags) => choosing("tags")([...new Set(hashtags)].slice(-MOST_LINES).join(","));
  const chip = ({ card, colour }) => el("li", { class: "chip" }, dot(colour), tagLink(card),
    el("button", { "aria-label": `Remove ${signed(card)}`, onclick: () => choose(chosen.filter((each) => each !== card.hashtag)) }, "×"));
  return el("div", { class: "picker" }, chips(lines.map(chip)), searchBox("add", "Add a hashtag", (tag) => choose([...chosen, tag.hashtag])));
}

const datedGroups = (kind) => listed(kind).filter((group) => group.use);

function groupLines(kind) {
  const places = state.options[`${kind}s`]?.split(",").filter(Boolean).map(Number);
  const chosen = datedGroups(kind).map((group, at) => ({ at, label: group.label, colour: group.colour, counts: byPeriod(group.use) }));
  return chosen.filter(({ at }) => (places ? places.includes(at) : at < FIRST_LINES));
}

function groupPicker(kind, lines) {
  const chosen = lines.map(({ at }) => at);
  const flip = (at) => choosing(`${kind}s`)((chosen.includes(at) ? chosen.filter((each) => each !== at) : [...chosen, at]).join(","));
  return chips(datedGroups(kind).map((group, at) => el("li", {},
    el("button", { id: `line-${at}`, class: "chip", "aria-pressed": chosen.includes(at), onclick: () => flip(at) },
      dot(group.colour), theirs(group.label)))));
}

function burstsSection() {
  const strongest = overview.bursts.slice(0, LISTED_BURSTS);
  const columns = [
    { title: "Hashtag", order: (burst) => burst.hashtag, cell: (burst) => tagLink(known.get(burst.hashtag)) },
    { title: "When", order: (burst) => iso(burst.start), cell: when },
    { title: "New then", style: "wide-only", cell: (burst) => spaced(burst.phrases.map((phrase) => theirs(phrase)), ", ") },
    numberColumn("Posts", (burst) => burst.posts),
    overview.corpus.accounts > 0 && numberColumn("Accounts", (burst) => burst.authors, "wide-only"),
    numberColumn("Strength", (burst) => Math.round(burst.strength), "wide-only"),
  ].filter(Boolean);
  const fields = ["posts", "authors", "strength", "share", "usual_share"];
  const rows = () => [
    ["hashtag", "start", "end", ...fields, "phrases"],
    ...overview.bursts.map((burst) =>
      [burst.hashtag, iso(burst.start), iso(burst.end), ...fields.map((field) => burst[field]), burst.phrases.join("; ")]),
  ];
  const some = strongest.length < overview.bursts.length ? ` These are the ${LISTED_BURSTS} strongest of ${number(overview.bursts.length)}.` : "";
  return el("section", {}, el("h2", {}, "Bursts"),
    note(`When a hashtag on the map rose well above its own usual share of the posts. One account posting often is not a burst.${some}`),
    strongest.length
      ? [el("div", { class: "downloads" }, csvButton("Download CSV", "bursts", rows)), sortableTable(columns, strongest, -columns.length)]
      : el("p", {}, "No hashtag had one."));
}

async function trendsView() {
  const kind = isGrouping(state.options.of) ? state.options.of : "hashtag";
  const shares = state.options.as === "share";
  const lines = kind === "hashtag" ? await tagLines() : groupLines(kind);
  return [
    heading("Trends"),
    lede(`How much each hashtag, topic or cluster was used, by ${overview.periods.unit}. `,
      "A share allows for the corpus itself being busier at some times."),
    el("div", { class: "downloads" },
      toggle("Trends of", { hashtag: "Hashtags", topic: "Topics", cluster: "Clusters" }, kind, choosing("of")),
      toggle("Counted as", { posts: "Posts", share: "Share of posts" }, shares ? "share" : "posts", choosing("as"))),
    kind === "hashtag" ? tagPicker(lines) : groupPicker(kind, lines),
    lines.length ? timeChart(`Trends of ${kind}s`, lines, { height: 340, shares }) : note("There is nothing to draw."),
    overview.periods.warnings.map(callout),
    burstsSection(),
  ];
}

// A forest plot: each ratio with its interval, on a logarithmic scale that starts at 1.
function intervalBar({ odds_ratio: ratio, low, high }, most, colour) {
  const place = (value) => 100 * clamp(Math.log(value) / Math.log(most), 0, 1);
  const [range, point] = [el("span", { class: "bar" }), dot(colour)];
  Object.assign(range.style, { marginLeft: `${place(low)}%`, width: `${place(high) - place(low)}%` });
  point.style.left = `${place(ratio)}%`;
  return el("span", { class: `interval ${colour}`, role: "img", title: `${times(low)} to ${times(high)}`, "aria-label": `${times(low)} to ${times(high)}` }, range, point);
}

function contrastView() {
  const { by, unit, groups: compared } = overview.contrast;
  const all = compared.flatMap(({ name, hashtags }) => hashtags.map((row) => ({ name, ...row })));
  const most = Math.max(2, ...all.map((row) => row.high));
  const fields = ["hashtag", "score", "odds_ratio", "low", "high", "q", "posts", "authors"];
  const line = (row, colour) =>
    el("li", {}, tagLink(known.get(row.hashtag)), intervalBar(row, most, colour), figure(times(row.odds_ratio)), figure(number(row.authors || row.posts)));
  const part = ({ name, hashtags }, at) => el("section", {}, el("h2", {}, theirs(name)),
    el("ul", { class: "contrast" },
      el("li", { class: "note" }, ["Hashtag", "95% interval", "Odds", overview.corpus.accounts ? "Accounts" : "Posts"].map((title) => el("span", {}, title))),
      hashtags.map((row) => line(row, `c${at % MOST_LINES}`))));
  return [
    heading("Groups by ", theirs(by)),
    lede(`The hashtags that mark each group. Each figure says how many times higher the odds of using the hashtag are in that group than in the others, counting each ${unit ?? "author"} once.`),
    warnings(),
    overview.contrast.warnings.map(callout),
    el("div", { class: "downloads" }, csvButton("Download CSV", `contrast by ${by}`,
      () => [["group", ...fields], ...all.map((row) => [row.name, ...fields.map((field) => row[field])])])),
    all.length ? el("div", { class: "charts wide" }, compared.map(part)) : el("p", {}, "No hashtag marks one group clearly."),
  ];
}
