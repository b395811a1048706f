// The corpus as a whole, and how it was analysed.

// The paper's name for each distribution, then its title and its axes.
const DEGREES = [
  ["hashtag out-degree", "Entities per hashtag", "Entities joined to it", "Hashtags"],
  ["entity in-degree", "Hashtags per entity", "Hashtags joined to it", "Entities"],
  ["hashtag-entity weight", "Posts per edge", "Posts in common", "Edges"],
];

const chartSection = (title, caption, drawing) => el("section", {}, el("h2", {}, title), note(caption), drawing);

function undatedNote() {
  const undated = overview.corpus.posts - sum(overview.periods.posts);
  return undated > 0 && note(`Left out for want of a date in this span: ${counted(undated, "post")}.`);
}

function corpusCharts({ posts, hashtags, hapaxes, zipf, tags_per_post: perPost, regions, degrees }) {
  const sampled = regions.posts < posts ? ` From an even sample of ${counted(regions.posts, "post")}.` : "";
  return [
    chartSection("Hashtags per post", `${percent(perPost[1] / posts)} of the posts have just one.`,
      columnChart("Hashtags per post", "Hashtags", "post", perPost.map((_, count) => (count < 10 ? `${count}` : "10+")), perPost)),
    chartSection("The Zipf curve", `From the most used hashtag to the least: ${percent(hapaxes / hashtags)} are in one post only.`,
      logChart("The Zipf curve", "Rank", "Posts", zipf, { joined: true })),
    chartSection("Where hashtags stand", `Before a post's text, within it, or after it.${sampled}`,
      columnChart("Where hashtags stand", "Region", "hashtag", Object.keys(regions.counts), Object.values(regions.counts))),
    DEGREES.filter(([name]) => degrees[name]).map(([name, title, across, up]) =>
      chartSection(title, `In the Hashtag-Entity graph: the ${name}.`, logChart(title, across, up, degrees[name]))),
  ];
}

function corpusView() {
  const { corpus, periods } = overview;
  const terms = (pairs, wrapper) => pairs.map(([term, value]) => wrapper([el("dt", {}, term), el("dd", {}, value)]));
  const totals = {
    posts: corpus.posts,
    accounts: corpus.accounts,
    "different hashtags": corpus.hashtags,
    "uses of hashtags": corpus.uses,
    [`${ENTITY.toLowerCase()} found`]: corpus.entities,
  };
  const counts = Object.entries(totals).filter(([, count]) => count).map(([term, count]) => [term, number(count)]);
  const languages = corpus.languages.map(([code, posts]) => `${languageName(code)} (${counted(posts, "post")})`);
  return [
    heading("The corpus"),
    lede("What was read, how its hashtags are used, and the graph that was built from it."),
    warnings(),
    el("dl", { class: "totals" }, terms(counts, (pair) => el("div", {}, pair))),
    periods && chartSection("Posts over time", `All posts, by ${periods.unit}.`,
      [timeChart("Posts over time", [{ label: "posts", colour: "c0", counts: periods.posts }], { height: 220 }), undatedNote()]),
    el("div", { class: "charts" }, corpusCharts(corpus)),
    el("section", {}, el("h2", {}, "How this was made"),
      el("dl", { class: "facts" }, terms([["Languages", languages.join(", ")], ...overview.facts, ["Privacy", disclosure()]], (pair) => pair))),
  ];
}
