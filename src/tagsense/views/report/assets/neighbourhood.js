// A tag's corner of the Hashtag-Entity graph, drawn as in Figure 1 of Ferragina, Piccinno and Santoro (2015):
// entities on top, joined in green by their relatedness; hashtags below, joined to their entities in black.

const DRAWING = { width: 380, height: 278, hashtagsAt: 226 };

function wrap(text, length) {
  const lines = [];
  for (const word of text.split(" ")) {
    const joins = lines.length && lines.at(-1).length + word.length < length;
    lines.push(joins ? `${lines.pop()} ${word}` : word);
  }
  if (lines.length > 3) lines.splice(2, Infinity, `${lines[2]}…`);
  return lines.map((line) => shorten(line, length + 2));
}

// An arch, with the heaviest entities at its top.
function entityPlaces(count) {
  const places = Array.from({ length: count }, (_, at) => {
    const turn = (at - (count - 1) / 2) * (count > 4 ? 0.62 : 0.72);
    return { x: DRAWING.width / 2 + 154 * Math.sin(turn), y: 166 - 120 * Math.cos(turn) };
  });
  return places.sort((a, b) => a.y - b.y);
}

function entityNode({ title }, { x, y }) {
  const lines = wrap(title, 14);
  const outward = (x - DRAWING.width / 2) * 0.06;
  return svg("g", {}, svg("title", {}, title),
    svg("circle", { class: "entity", cx: x, cy: y, r: 5.5 }),
    lines.map((line, at) => svg("text", { x: x + outward, y: y - 11 - 12 * (lines.length - 1 - at) }, isolated(line))));
}

function hashtagNode(tag, { x, y }, own) {
  const parts = [
    svg("title", {}, signed(tag)),
    svg("circle", { class: "target", cx: x, cy: y + 6, r: 26 }),
    svg("circle", { class: `hashtag ${colourOf(tag)}`, cx: x, cy: y, r: own ? 10 : 7 }),
    svg("text", { x, y: y + (own ? 26 : 20) }, isolated(shorten(signed(tag), own ? 24 : 14))),
  ];
  return own ? svg("g", { class: "own" }, parts) : svg("a", { href: tagAddress(tag), tabindex: -1 }, parts);
}

function relatednessEdges(links, places) {
  const labelled = [];
  const edges = links.map(([a, b, weight]) => {
    const [from, to] = [places[a], places[b]];
    const bend = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 + Math.abs(from.x - to.x) / 5 };
    const middle = { x: bend.x, y: (bend.y + (from.y + to.y) / 2) / 2, weight };
    if (labelled.every(({ x, y }) => Math.abs(x - middle.x) > 28 || Math.abs(y - middle.y) > 13)) labelled.push(middle);
    return svg("path", { class: "related", d: `M${from.x} ${from.y}Q${bend.x} ${bend.y} ${to.x} ${to.y}` },
      svg("title", {}, `Relatedness ${weight.toFixed(2)}`));
  });
  const label = ({ x, y, weight }) => [
    svg("rect", { x: x - 13, y: y - 6, width: 26, height: 12, rx: 4 }),
    svg("text", { class: "weight", x, y: y + 3.5 }, weight.toFixed(2)),
  ];
  return [edges, labelled.map(label)];
}

function neighbourhood(card) {
  const { weights, links } = card;
  const entities = card.entities.slice(0, weights[0].length);
  const places = entityPlaces(entities.length);
  const spots = [[0, 22], [-78, -6], [78, -6], [-148, 22], [148, 22]];
  const hashtags = [card, ...card.nearest]
    .map((tag, at) => ({ tag, weights: weights[at] }))
    .filter(({ weights }) => weights?.some(Boolean))
    .map((node, at) => ({ ...node, x: DRAWING.width / 2 + spots[at][0], y: DRAWING.hashtagsAt + spots[at][1] }));
  const uses = hashtags.map(({ tag, weights, x, y }) =>
    weights.map((posts, at) => posts > 0 &&
      svg("line", {
        class: tag === card ? "uses own" : "uses",
        x1: x, y1: y, x2: places[at].x, y2: places[at].y,
        "stroke-width": 0.5 + (1.8 * posts) / Math.max(...weights),
      }, svg("title", {}, `${signed(tag)} and ${entities[at].title}: ${counted(posts, "post")}`))));
  const description = `${signed(card)} and its nearest hashtags, joined to ${entities.map(({ title }) => title).join(", ")}`;
  return el("figure", { class: "graph" },
    svg("svg", { viewBox: `0 0 ${DRAWING.width} ${DRAWING.height}`, role: "group", "aria-label": description },
      uses, relatednessEdges(links, places),
      entities.map((entity, at) => entityNode(entity, places[at])),
      hashtags.map((node) => hashtagNode(node.tag, node, node.tag === card))));
}
