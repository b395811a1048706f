// Clusters and topics: the map's legend, the opening panel, one group's members, and the full lists.

const GROUPINGS = {
  cluster: { one: "Cluster", many: "Clusters", about: "Groups that emerge from how the hashtags are used, each named after what its posts talk about." },
  topic: { one: "Topic", many: "Topics", about: "Each hashtag under the topic that its posts fit best. One that fits none is left without." },
};

const postsOf = (group) => sum(group.members.map((tag) => tag.posts));

function memberRows(members) {
  const row = (tag) => [tag.hashtag, tag.posts, tag.topic, tag.cluster, tag.cluster === null ? null : groupOf(tag, "cluster").name];
  return [["hashtag", "posts", "topic", "cluster", "name"], ...members.map(row)];
}

// While nothing is open, pointing at a group's link lights the group on the map.
function groupLink(group, ...children) {
  const lighting = (lit) => (event) => event.target.isConnected && !state.value && !isGrouping(state.route) && map.highlight(lit);
  const [light, restore] = [lighting(group.members), lighting(null)];
  const open = state.route === group.kind && state.value === String(group.id ?? "");
  return el("a", {
    href: groupAddress(group), title: group.label, "aria-current": open || null,
    onmouseenter: light, onfocus: light, onmouseleave: restore, onblur: restore,
  }, dot(group.colour), children);
}

// Under the map, whatever the panel shows.
function legend(colourBy) {
  return [
    toggle("Colour by", { topic: "Topics", cluster: "Clusters" }, state.colour, colourBy),
    el("ul", {}, listed(state.colour).map((group) => el("li", {}, groupLink(group, theirs(shorten(group.label, 24)))))),
  ];
}

function groupSummary() {
  const shown = listed(state.colour);
  const most = Math.max(...shown.map((group) => group.members.length));
  const row = (group) => el("li", {}, groupLink(group,
    el("span", {}, theirs(group.label), el("span", { class: "note" }, spaced(group.members.slice(0, 4).map(tagName)))),
    bar(group.members.length / most, group.colour), figure(number(group.members.length))));
  return section(GROUPINGS[state.colour].many, "hashtags on the map", el("ul", { class: "summary" }, shown.map(row)));
}

function introView() {
  const { posts, hashtags } = overview.corpus;
  const which = tags.length < hashtags ? `The map has ${number(tags.length)} of the` : hashtags > 1 ? "All" : "The";
  return [
    heading("What the hashtags mean"),
    lede(`${which} ${counted(hashtags, "hashtag")} in ${counted(posts, "post")}. Those that mean alike lie together, and larger discs are used more. Pick one to open it.`),
    warnings(),
    groupSummary(),
    el("section", {}, note(disclosure())),
  ];
}

const warnings = () => [overview.filter, ...overview.warnings].filter(Boolean).map(callout);

function disclosure() {
  const quoting = overview.quotes
    ? "This page quotes public posts, with @handles, links, e-mail addresses, and phone and card numbers masked."
    : "This page quotes no posts.";
  return [
    quoting, "It holds no post's author or id, though names that people wrote out remain.", overview.withheld,
    "Meanings, topics and clusters are found automatically, and some will be wrong.",
  ].filter(Boolean).join(" ");
}

function groupView(group) {
  const columns = [
    { title: "Hashtag", order: (tag) => tag.hashtag, cell: tagLink },
    numberColumn("Posts", (tag) => tag.posts),
  ];
  return [
    toolbar(),
    heading(theirs(group.label)),
    el("p", { class: "subtitle" }, `${GROUPINGS[group.kind].one} · ${counted(group.members.length, "hashtag")} on the map`),
    el("div", { class: "downloads" }, csvButton("Download CSV", `${group.kind} ${group.label}`, () => memberRows(group.members))),
    sortableTable(columns, group.members, -2),
  ];
}

function groupsView(kind) {
  const { one, many, about } = GROUPINGS[kind];
  const leading = (group) => group.members.slice(0, 8);
  const name = (group) => el("a", { class: "named", href: groupAddress(group) }, dot(group.colour), theirs(group.label));
  const columns = [
    { title: one, order: (group) => group.label, cell: name },
    { title: "Most used", style: "wide-only", cell: (group) => el("div", { class: "examples" }, leading(group).map(tagLink)) },
    numberColumn("Hashtags", (group) => group.members.length),
    numberColumn("Posts", postsOf),
  ];
  const summary = () => [
    [kind, "name", "hashtags", "posts", "most_used"],
    ...listed(kind).map((group) =>
      [group.id, group.name, group.members.length, postsOf(group), leading(group).map((tag) => tag.hashtag).join(" ")]),
  ];
  return [
    heading(many),
    lede(`${about} Counts are of the ${counted(tags.length, "hashtag")} on the map, and a post counts once for each of them that it has.`),
    warnings(),
    el("div", { class: "downloads" },
      csvButton(`Download ${kind}s as CSV`, `${kind}s`, summary),
      csvButton("Download hashtags as CSV", "hashtags", () => memberRows(tags))),
    sortableTable(columns, listed(kind), -4),
  ];
}
