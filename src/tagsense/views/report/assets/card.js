// A hashtag's card.

const ENTITY = overview.wikipedia ? "Entities" : "Phrases";

function toolbar() {
  async function copy({ target }) {
    try {
      await navigator.clipboard.writeText(location.href);
      target.textContent = "Link copied";
    } catch {
      target.textContent = "Copy it from the address bar";
    }
  }
  return el("div", { class: "toolbar" },
    el("a", { href: "#map" }, "← All hashtags"),
    location.protocol !== "about:" && el("button", { onclick: copy, "aria-live": "polite" }, "Copy link"));
}

function groupChip(card, kind) {
  const group = groupOf(card, kind);
  if (!group || group.id === null) return null;
  const sureness = kind === "topic" && card.confidence ? `topic, ${percent(Math.min(card.confidence, 0.99))} sure` : kind;
  return el("a", { class: "chip", href: groupAddress(group) }, dot(group.colour), group.label, figure(sureness));
}

function nearestChip(tag) {
  const parts = [dot(colourOf(tag)), tagName(tag), figure(tag.score.toFixed(2))];
  return el("li", {}, hasCard(tag)
    ? el("a", { class: "chip", href: tagAddress(tag) }, parts)
    : el("span", { class: "chip", title: "Too rare to have a card in this report" }, parts));
}

function entityRow({ title, description, url, posts }, most, colour) {
  const linked = url?.startsWith("https://");
  return el("li", {},
    linked
      ? el("a", { class: "title", href: url, target: "_blank", rel: "noopener noreferrer" }, title)
      : el("span", { class: "title" }, title),
    bar(posts / most, colour), figure(number(posts)),
    description && note(description));
}

// Those in the drawing come first, and the rest unfold.
function entityList(card) {
  const most = Math.max(...card.entities.map((entity) => entity.posts));
  const list = (some) => el("ul", { class: "entities" }, some.map((entity) => entityRow(entity, most, colourOf(card))));
  const drawn = card.drawing.weights[0].length;
  const rest = card.entities.slice(drawn);
  return [
    list(card.entities.slice(0, drawn)),
    rest.length > 0 && el("details", {}, el("summary", {}, `${rest.length} more`), list(rest)),
  ];
}

// The hashtags in a quote that have a card are links.
function quote(text) {
  const parts = text.split(/([#＃][\p{L}\p{M}\p{N}_]+)/u).map((part, at) => {
    const tag = at % 2 && findTag(part);
    return tag ? el("a", { href: tagAddress(tag) }, part) : part;
  });
  return el("blockquote", { dir: "auto" }, parts);
}

function senseRow([share, hashtags]) {
  return el("li", {}, el("strong", {}, percent(share)), " used like ", hashtags.map((hashtag) => [tagLink({ hashtag, spelling: hashtag }), " "]));
}

function cardView(card) {
  const things = ENTITY.toLowerCase();
  return [
    toolbar(),
    heading(tagName(card)),
    el("p", { class: "subtitle" }, `${counted(card.posts, "post")} · read as “`, el("bdi", {}, card.words.join(" ")), "”"),
    el("div", { class: "chips" }, groupChip(card, "topic"), groupChip(card, "cluster")),
    card.senses.length > 1 && section("Senses", "share of posts", el("ul", { class: "senses" }, card.senses.map(senseRow))),
    card.nearest.length > 0 &&
      section("Nearest hashtags", "relatedness, 0 to 1", el("ul", { class: "chips" }, card.nearest.map(nearestChip))),
    card.entities.length > 0 && section("In the Hashtag-Entity graph", "", neighbourhood(card),
      note(`Plain lines join hashtags to the ${things} in their posts. Green lines join related ${things}.`)),
    card.entities.length > 0
      ? section(ENTITY, "posts that name them", entityList(card),
        card.categories.length > 0 && note(`Categories: ${card.categories.join(" · ")}`))
      : section(ENTITY, "", note(`There are no ${things} to show for it. The words of its posts place it.`)),
    card.use && section("Use over time", `posts by ${overview.periods.unit}`,
      useChart(card.use, { height: 104, colour: colourOf(card) }),
      sum(card.use.slice(1)) < card.posts && note(`Of its posts, ${number(sum(card.use.slice(1)))} have a date in this span.`)),
    card.quotes.length > 0 && section("Typical posts", "handles and links masked", card.quotes.map(quote)),
  ];
}

const missingView = (text, why) => [toolbar(), heading(`#${text.replace(/^#/, "")}`), el("p", { class: "lede" }, why)];
