// The corpus as a whole, and how it was analysed.

const chartSection = (title, caption, drawing) => el("section", {}, el("h2", {}, title), note(caption), drawing);

function corpusCharts({ posts, hashtags, hapaxes, tags_per_post: perPost, zipf, regions, degrees }) {
  const perPostColumns = perPost.map((value, count) => ({ label: count < 10 ? `${count}` : "10+", value }));
  const regionColumns = Object.entries(regions.counts).map(([label, value]) => ({ label, value }));
  const sampled = regions.posts < posts ? ` From an even sample of ${counted(regions.posts, "post")}.` : "";
  return [
    chartSection("Hashtags per post", `Posts by how many hashtags they carry: ${percent(perPost[1] / posts)} have just one.`,
      columnChart("Posts by number of hashtags", perPostColumns, "post")),
    chartSection("The Zipf curve", `Posts per hashtag, from the most used to the least: ${percent(hapaxes / hashtags)} are used only once.`,
      logChart("Posts per hashtag by rank", zipf, "rank", { joined: true })),
    chartSection("Where hashtags stand", `Before a post's text, within it, or after it.${sampled}`,
      columnChart("Hashtags by region of the post", regionColumns, "hashtag")),
    degrees.filter(({ points }) => points.length).map(({ title, caption, points }) =>
      chartSection(title, caption, logChart(title, points, "degree"))),
  ];
}

function timeSection({ use, posts }) {
  const dated = sum(use.slice(1));
  const caption = `Posts by ${overview.periods.unit}${dated < posts ? `, of the ${number(dated)} that have a date in this span` : ""}.`;
  return chartSection("Posts over time", caption, useChart(use, { width: clamp(innerWidth - 48, CHART.width, 1080) }));
}

function corpusView() {
  const { corpus } = overview;
  const definitions = (pairs, wrapper) => pairs.map(([term, value]) => wrapper([el("dt", {}, term), el("dd", {}, value)]));
  return [
    heading("The corpus"),
    el("p", { class: "lede" }, "What was read, how its hashtags are used, and the graph that was built from it."),
    el("dl", { class: "totals" }, definitions(corpus.totals.map(([term, count]) => [term, number(count)]), (pair) => el("div", {}, pair))),
    corpus.use && timeSection(corpus),
    el("div", { class: "charts" }, corpusCharts(corpus)),
    el("section", {}, el("h2", {}, "How this was made"),
      el("dl", { class: "facts" }, definitions([...overview.facts, ["Privacy", disclosure()]], (pair) => pair))),
  ];
}
