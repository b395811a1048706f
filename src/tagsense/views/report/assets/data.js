// What the page knows. A report holds its cards; a served page asks for them.

const overview = JSON.parse(byId("overview").textContent);
const tags = overview.tags;
const tagsByKey = new Map(tags.map((tag) => [tag.hashtag, tag]));
const groups = { topic: overview.topics, cluster: overview.clusters };

const topicLabel = (name) =>
  name === "tv_movies" ? "TV and movies" : name.replaceAll("_", " ").replace(/^./u, (first) => first.toUpperCase());

for (const [kind, list] of Object.entries(groups)) {
  for (const group of list) {
    group.kind = kind;
    // A cluster's full name ends in its leading hashtags, which the page shows anyway.
    group.label = kind === "cluster" ? group.name.replace(/ \(#[^()]*\)$/, "") : topicLabel(group.name);
    group.members = tags.filter((tag) => tag[kind] === group.id);
    group.colour = group.colour === null ? "none" : `c${group.colour}`;
  }
}

const groupOf = (tag, kind) => groups[kind].find((group) => group.id === tag[kind]);

const state = { colourBy: overview.colour_by, holdCamera: false };
const colourOf = (tag) => groupOf(tag, state.colourBy)?.colour ?? "none";
const signed = (tag) => `#${tag.spelling}`;
const tagName = (tag) => el("bdi", {}, signed(tag));
const tagAddress = (tag) => `#tag=${encodeURIComponent(tag.hashtag)}`;
const groupAddress = (group) => `#${group.kind}=${encodeURIComponent(group.id ?? "")}`;
const hasCard = (tag) => overview.served || tagsByKey.has(tag.hashtag);
const tagLink = (tag) => el("a", { href: tagAddress(tag) }, tagName(tag));

// Looser than a hashtag's key: accents, signs, spaces and underscores do not count.
const loose = (text) =>
  text.normalize("NFKD").toUpperCase().toLowerCase().replace(/ς/g, "σ").replace(/[\u0300-\u036f#\s_]/g, "");

function findTag(text) {
  return tagsByKey.get(text) ?? tagsByKey.get(text.replace(/^[#＃]/, "").normalize("NFC").toLowerCase());
}

async function ask(path, query) {
  const reply = await fetch(`page/${path}?${new URLSearchParams(query)}`);
  if (!reply.ok) throw new Error(`The server answered ${reply.status}.`);
  return reply.json();
}

let heldCards;

async function loadCard(text) {
  const deck = overview.served
    ? await ask("card", { tag: text })
    : (heldCards ??= JSON.parse(byId("cards").textContent));
  const card = overview.served ? deck.cards[0] : deck.cards[tags.indexOf(findTag(text))];
  if (!card) return null;
  const tagAt = (row) => {
    const [hashtag, spelling, posts, topic, cluster] = deck.tags[row];
    return { hashtag, spelling, posts, topic, cluster };
  };
  const entityAt = ([row, posts]) => {
    const [title, description, url] = deck.entities[row];
    return { title, description, url, posts };
  };
  return {
    ...card,
    ...tagAt(card.row),
    entities: card.entities.map(entityAt),
    nearest: card.nearest.map(([row, score]) => ({ ...tagAt(row), score })),
  };
}

let looseKeys;

async function searchTags(text) {
  const query = loose(text);
  if (!query) return [];
  if (overview.served) return ask("search", { text });
  looseKeys ??= tags.map((tag) => loose(tag.hashtag));
  const matching = (test) => tags.filter((_, row) => test(looseKeys[row]));
  const ranked = [
    ...matching((key) => key === query),
    ...matching((key) => key.startsWith(query)),
    ...matching((key) => key.includes(query)),
  ];
  return [...new Set(ranked)].slice(0, overview.matches);
}

function beyondReport() {
  if (overview.served || tags.length === overview.corpus.hashtags) return "";
  return ` This report holds the ${number(tags.length)} most used of ${counted(overview.corpus.hashtags, "hashtag")}.`;
}
