// A hashtag's card.

const ENTITY = overview.wikipedia ? "Entities" : "Phrases";

function toolbar() {
  async function copy({ target }) {
    const link = shareableLink({ view: map.camera.view });
    const copied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
    const hint = location.protocol === "file:" ? " Anyone with this file can paste it into the search box." : "";
    target.closest(".toolbar").querySelector(".note").textContent = (copied ? "Copied." : link) + hint;
  }
  return el("div", { class: "toolbar" },
    el("a", { href: "#map" }, "← All hashtags"),
    location.protocol !== "about:" && el("button", { onclick: copy }, "Copy link"),
    el("p", { class: "note", "aria-live": "polite" }));
}

function groupChip(card, kind) {
  const group = groupOf(card, kind);
  if (!group || group.id === null) return null;
  const sureness = kind === "topic" && card.confidence ? `topic, ${percent(Math.min(card.confidence, 0.99))} sure` : kind;
  return el("a", { class: "chip", href: groupAddress(group) }, dot(group.colour), theirs(group.label), figure(sureness));
}

const tagChip = (tag, aside) =>
  el("li", {}, el("a", { class: "chip", href: tagAddress(tag) }, dot(colourOf(tag)), tagName(tag), aside && figure(aside)));
const chips = (items) => el("ul", { class: "chips" }, items);

function entityRow({ title, description, url, posts }, most, colour) {
  return el("li", {},
    el("span", { class: "title" }, outLink(url, theirs(title))),
    bar(posts / most, colour), figure(number(posts)),
    description && el("p", { class: "note", dir: "auto" }, description));
}

// Those in the drawing come first, and the rest unfold.
function entityList(card) {
  const most = Math.max(...card.entities.map((entity) => entity.posts));
  const list = (some) => el("ul", { class: "entities" }, some.map((entity) => entityRow(entity, most, colourOf(card))));
  return [
    folded(card.entities, card.weights[0].length, list),
    card.categories.length > 0 && note("Categories: ", spaced(card.categories.map((name) => theirs(name)), " · ")),
  ];
}

// The hashtags in a quote that have a card are links. The masks are set apart from the author's words.
function quote(text) {
  const parts = text.split(/([#＃][\p{L}\p{M}\p{N}_]+|@…|\[(?:link|address|number)\])/u).map((part, at) => {
    if (at % 2 === 0) return part;
    if (/^[@[]/.test(part)) return el("bdi", { class: "masked", dir: "ltr" }, part);
    return findTag(part) ? el("a", { href: tagAddress(findTag(part)) }, theirs(part)) : theirs(part);
  });
  return el("blockquote", { dir: "auto", lang: overview.lang }, parts);
}

function definition({ meaning, source, url, description }) {
  if (!meaning) return null;
  const from = { posts: "from its posts", wikipedia: "from Wikipedia", words: "from its own words" }[source];
  return [
    el("p", { class: "definition" }, theirs(meaning), " ", el("span", { class: "note" }, outLink(url, from))),
    description && el("p", { class: "description", dir: "auto" }, description),
  ];
}

function senseRow({ name, share, hashtags, example }, colour) {
  return el("li", {},
    el("div", { class: "sense" }, el("strong", {}, theirs(name)), bar(share, colour), figure(percent(share))),
    el("p", { class: "examples" }, hashtags.map((hashtag) => tagLink(known.get(hashtag)))),
    example && el("details", {}, el("summary", {}, "A typical post"), quote(example)));
}

function burstRow(burst) {
  const { posts, authors, share, usual_share: usual, phrases } = burst;
  const accounts = authors ? ` by ${counted(authors, "account")}` : "";
  const rise = usual ? `${times(share / usual)} its usual share` : "and none in the time around";
  return el("li", {}, el("strong", {}, `Burst, ${when(burst)}`),
    note(`${counted(posts, "post")}${accounts}, ${rise}.`,
      phrases.length > 0 && [" New then: ", spaced(phrases.map((phrase) => theirs(phrase)), ", "), "."]));
}

// The first few of `items`, and the rest on request.
function folded(items, shown, list) {
  const rest = items.slice(shown);
  return [list(items.slice(0, shown)), rest.length > 0 && el("details", {}, el("summary", {}, `${rest.length} more`), list(rest))];
}

function timeSection(card) {
  const [counts, undated] = [byPeriod(card.use), card.posts - sum(card.use.slice(1))];
  return section("Use over time", el("a", { href: trendsAddress([card.hashtag]) }, "Compare with others"),
    timeChart(`Posts with ${signed(card)}`, [{ label: signed(card), colour: colourOf(card), counts }], { shaded: card.bursts }),
    undated > 0 && note(`Left out for want of a date in this span: ${counted(undated, "post")}.`),
    folded(card.bursts, 2, (some) => el("ul", { class: "bursts" }, some.map(burstRow))));
}

function cardView(card) {
  const things = ENTITY.toLowerCase();
  const counts = [counted(card.posts, "post"), card.authors > 0 && counted(card.authors, "account")].filter(Boolean).join(" by ");
  return [
    toolbar(),
    heading(tagName(card)),
    definition(card),
    el("p", { class: "subtitle" }, counts, card.words.length > 1 && card.source !== "words" && [" · read as “", theirs(card.words.join(" ")), "”"]),
    el("div", { class: "chips" }, groupChip(card, "topic"), groupChip(card, "cluster")),
    card.top_author_share && callout(`One account wrote ${percent(card.top_author_share)} of its posts.`),
    card.senses.length > 1 &&
      section("Senses", "share of posts", el("ul", { class: "senses" }, card.senses.map((sense) => senseRow(sense, colourOf(card))))),
    card.nearest.length > 0 && section(card.short ? "Among the nearest of" : "Nearest hashtags", "relatedness, 0 to 1",
      chips(card.nearest.map((tag) => tagChip(tag, tag.score.toFixed(2))))),
    card.counterparts.length > 0 && section("In other languages", "score, 0 to 1",
      chips(card.counterparts.map(([hashtag, language, score]) => tagChip(known.get(hashtag), `${languageName(language)}, ${score.toFixed(2)}`)))),
    card.use && timeSection(card),
    card.quotes.length > 0 && section("Typical posts", "contact details masked", card.quotes.map(quote)),
    card.entities.length > 0 && [
      section(ENTITY, "posts that name them", entityList(card)),
      section("In the Hashtag-Entity graph", "", neighbourhood(card),
        note(`Plain lines join hashtags to the ${things} in their posts. Green lines join related ${things}.`)),
    ],
    card.short && el("section", {}, note(
      `This is a short card: the report has full ones for its ${number(tags.length)} most used hashtags. `,
      "For the rest, run tagsense serve on the analysis.")),
  ];
}

const missingView = (text, why) => [toolbar(), heading(theirs(`#${text.replace(/^#/, "")}`)), lede(why)];
