// The address says what is shown and how, as in #tag=nba&colour=cluster&view=10,-4,2.5, so that links and Back
// restore it. Its first part is the route: map, tag=, topic=, cluster=, topics, clusters, trends, groups or corpus.

const state = { route: "map", value: "", colour: overview.colour_by, options: {} };
const tagAddress = (tag) => `#tag=${encodeURIComponent(tag.hashtag)}`;
const groupAddress = (group) => `#${group.kind}=${encodeURIComponent(group.id ?? "")}`;
const isGrouping = (name) => name === "topic" || name === "cluster";

function readAddress() {
  const [[route, value] = ["map", ""], ...rest] = new URLSearchParams(location.hash.slice(1));
  const { colour, ...options } = Object.fromEntries(rest);
  Object.assign(state, { route, value, options, colour: [route, colour, overview.colour_by].find(isGrouping) });
}

function withOptions(route, options) {
  const colour = state.colour === overview.colour_by ? {} : { colour: state.colour };
  const query = new URLSearchParams({ ...colour, ...options }).toString().replaceAll("%2C", ",");
  return query ? `${route}&${query}` : route;
}

function currentAddress(more = {}) {
  const { route, value, options } = state;
  const head = `#${encodeURIComponent(route)}${value || isGrouping(route) ? `=${encodeURIComponent(value)}` : ""}`;
  return withOptions(head, { ...options, ...more });
}

// Changes the present entry of the history. `kept` is what Back restores besides the address.
function rewriteAddress(kept = history.state) {
  history.replaceState(kept, "", location.href.split("#")[0] + currentAddress());
}

function setOption(name, value) {
  state.options[name] = value;
  rewriteAddress();
}

// A file's own address names the sender's folders, and would not open for anyone else.
function shareableLink(more) {
  const page = location.href.split("#")[0];
  return (location.protocol === "file:" ? page.split("/").at(-1) : page) + currentAddress(more);
}

const isLink = (text) => /^[^\s#]+(\.html?|\/)#\w/.test(text.trim());
