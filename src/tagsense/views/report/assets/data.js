// What the page knows. A report holds its cards; a served page asks for them.

const overview = JSON.parse(byId("overview").textContent);
const asTag = ([hashtag, spelling, posts, topic, cluster, x, y, radius]) => ({ hashtag, spelling, posts, topic, cluster, x, y, radius });
const tags = overview.tags.map(asTag); // those on the map, the most used first
const known = new Map(tags.map((tag) => [tag.hashtag, tag])); // all met so far; each has a card
const [cards, entities, bursts] = [new Map(), new Map(), [...overview.bursts]];
const onMap = (tag) => tag.x !== undefined;

function learn({ tags: rows = [], cards: held = [], entities: described = {}, bursts: more = [] }) {
  bursts.push(...more);
  for (const row of rows) if (!known.has(row[0])) known.set(row[0], asTag(row));
  for (const card of held) cards.set(card.hashtag, card);
  for (const [row, entity] of Object.entries(described)) entities.set(Number(row), entity);
}

learn({ tags: overview.others });
learn(JSON.parse(byId("cards").textContent) ?? {});

const groups = { topic: overview.topics, cluster: overview.clusters };
const topicLabel = (name) =>
  name === "tv_movies" ? "TV and movies" : name.replaceAll("_", " ").replace(/^./u, (first) => first.toUpperCase());

for (const [kind, list] of Object.entries(groups)) {
  for (const group of list) {
    group.kind = kind;
    group.label = kind === "topic" ? topicLabel(group.name) : group.label;
    group.members = tags.filter((tag) => tag[kind] === group.id);
    group.colour = group.colour === null ? "none" : `c${group.colour}`;
  }
}

const groupOf = (tag, kind) => groups[kind].find((group) => group.id === tag[kind]);
const listed = (kind) => groups[kind].filter((group) => group.members.length);
const colourOf = (tag) => groupOf(tag, state.colour)?.colour ?? "none";

// Text from the posts keeps its own direction, and takes the fonts of their language.
const theirs = (...children) => el("bdi", { lang: overview.lang }, children);
const signed = (tag) => `#${tag.spelling}`;
const tagName = (tag) => theirs(signed(tag));
const tagLink = (tag) => el("a", { href: tagAddress(tag) }, tagName(tag));
const tagKey = (text) => text.replace(/^[#＃]/, "").normalize("NFC").toLowerCase();
const findTag = (text) => known.get(text) ?? known.get(tagKey(text));

async function ask(path, query = {}) {
  const reply = await fetch(`page/${path}?${new URLSearchParams(query)}`);
  if (!reply.ok) throw new Error(`The server answered ${reply.status}.`);
  return reply.json();
}

// A short card lists no neighbours of its own, so it shows the hashtags that list it.
function listedBy(hashtag) {
  const found = [...cards.values()].flatMap((card) =>
    (card.nearest ?? []).filter(([near]) => near === hashtag).map(([, score]) => [card.hashtag, score]));
  return found.sort((a, b) => b[1] - a[1]).slice(0, 10);
}

async function loadCard(text) {
  let card = cards.get(findTag(text)?.hashtag);
  if (!card && overview.served) {
    const held = await ask("card", { tag: text });
    if (!cards.has(held.cards[0]?.hashtag)) learn(held);
    [card] = held.cards;
  }
  if (!card) return null;
  const entityAt = ([row, posts]) => {
    const [title, description, url] = entities.get(row);
    return { title, description, url, posts };
  };
  return {
    words: [], categories: [], senses: [], quotes: [], counterparts: [],
    ...card,
    ...known.get(card.hashtag),
    bursts: bursts.filter(({ hashtag }) => hashtag === card.hashtag),
    short: !card.nearest,
    entities: (card.entities ?? []).map(entityAt),
    nearest: (card.nearest ?? listedBy(card.hashtag)).map(([hashtag, score]) => ({ ...known.get(hashtag), score })),
  };
}

function beyondReport() {
  if (overview.served || known.size >= overview.corpus.hashtags) return "";
  return ` This report holds ${number(known.size)} of the ${counted(overview.corpus.hashtags, "hashtag")} in the posts.`;
}
