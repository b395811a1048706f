// Clusters and topics: the legend beside the map, one group's members, and the full lists.

const GROUPINGS = {
  cluster: { one: "Cluster", many: "Clusters", lede: "Groups that emerge from how the hashtags are used, each named after what its posts talk about." },
  topic: { one: "Topic", many: "Topics", lede: "Each hashtag under the topic that its posts fit best. One that fits none is left without." },
};

const usesOf = (group) => sum(group.members.map((tag) => tag.posts));
const listed = (kind) => groups[kind].filter((group) => group.members.length);

function memberRows(members) {
  const row = (tag) => [tag.hashtag, tag.posts, tag.topic, tag.cluster, groupOf(tag, "cluster")?.name];
  return [["hashtag", "posts", "topic", "cluster", "name"], ...members.map(row)];
}

function legend(map) {
  const shown = listed(state.colourBy);
  const most = Math.max(...shown.map((group) => group.members.length));
  const row = (group) => {
    const [light, restore] = [() => map.highlight(group.members), () => map.highlight(null)];
    const whileShown = (act) => (event) => event.target.isConnected && !location.hash.includes("=") && act();
    return el("li", {},
      el("a", {
        href: groupAddress(group),
        onmouseenter: whileShown(light), onfocus: whileShown(light),
        onmouseleave: whileShown(restore), onblur: whileShown(restore),
      },
      dot(group.colour),
      el("span", {}, group.label, el("span", { class: "note" }, group.members.slice(0, 4).map((tag) => [tagName(tag), " "]))),
      bar(group.members.length / most, group.colour), figure(number(group.members.length))));
  };
  return section(GROUPINGS[state.colourBy].many, "hashtags on the map", el("ul", { class: "legend" }, shown.map(row)));
}

function introView(map) {
  const { posts, hashtags } = overview.corpus;
  const which = tags.length < hashtags ? `The ${number(tags.length)} most used of the` : hashtags > 1 ? "All" : "The";
  return [
    heading("What the hashtags mean"),
    el("p", { class: "lede" },
      `${which} ${counted(hashtags, "hashtag")} in ${counted(posts, "post")}. Those that mean alike lie together, and larger discs are used more. Pick one to open it.`),
    legend(map),
    el("section", {}, note(disclosure())),
  ];
}

function disclosure() {
  const quoting = overview.quotes
    ? "This page quotes posts, with @handles, addresses and links masked."
    : "This page quotes no posts.";
  return `${quoting} It holds no post's author or id, though names that people wrote out remain. Topics and clusters are found automatically, and some will be wrong.`;
}

function groupView(group) {
  const columns = [
    { title: "Hashtag", order: (tag) => tag.hashtag, cell: tagLink },
    numberColumn("Posts", (tag) => tag.posts),
  ];
  return [
    toolbar(),
    heading(group.label),
    el("p", { class: "subtitle" },
      `${GROUPINGS[group.kind].one} · ${counted(group.members.length, "hashtag")} on the map · ${counted(usesOf(group), "use")}`),
    el("div", { class: "downloads" }, downloadButton("Download CSV", `${group.kind}.csv`, () => memberRows(group.members))),
    sortableTable(columns, group.members, 1),
  ];
}

function groupsView(kind) {
  const { one, many, lede } = GROUPINGS[kind];
  const leading = (group) => group.members.slice(0, 8);
  const name = (group) => el("a", { class: "named", href: groupAddress(group) }, dot(group.colour), group.label);
  const columns = [
    { title: one, order: (group) => group.label, cell: name },
    { title: "Most used", style: "wide-only", cell: (group) => el("div", { class: "examples" }, leading(group).map(tagLink)) },
    numberColumn("Hashtags", (group) => group.members.length),
    numberColumn("Uses", usesOf),
  ];
  const summary = () => [
    [kind, "name", "hashtags", "uses", "most_used"],
    ...listed(kind).map((group) =>
      [group.id, group.name, group.members.length, usesOf(group), leading(group).map((tag) => tag.hashtag).join(" ")]),
  ];
  return [
    heading(many),
    el("p", { class: "lede" }, `${lede} Counts are of the ${counted(tags.length, "hashtag")} on the map.`),
    el("div", { class: "downloads" },
      downloadButton(`Download ${kind}s as CSV`, `${kind}s.csv`, summary),
      downloadButton("Download hashtags as CSV", "hashtags.csv", () => memberRows(tags))),
    sortableTable(columns, listed(kind), 3),
  ];
}
