// Charts, drawn by uPlot. Each can be saved as a picture, and its numbers as CSV.

const PERIOD_SECONDS = { hour: 3600, day: 86400, week: 604800, month: 2629800, quarter: 7889400, year: 31557600 };
// For ticks at least so many seconds apart: their format, and the second line at a new year, month or day.
const TIME_TICKS = [
  [31536000, "{YYYY}", null, null, null, null, null, null, 1],
  [2419200, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [86400, "{D} {MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [1, "{HH}:{mm}", "\n{D} {MMM} {YYYY}", null, "\n{D} {MMM}", null, null, null, 1],
];
const plots = new Map(); // each live chart, with the observer of its size

function discardCharts() {
  for (const [plot, observer] of plots) {
    observer.disconnect();
    plot.destroy();
  }
  plots.clear();
}

function axis(label, options) {
  const [stroke, rule] = [() => cssColour("soft"), { stroke: () => cssColour("rule"), width: 1 }];
  const font = `11px ${FONT}`;
  return { label, stroke, font, labelFont: font, labelSize: 16, gap: 3, grid: rule, ticks: { ...rule, size: 4 }, ...options };
}

const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));
const countAxis = (label) => axis(label, { size: 42, space: 26, incrs: WHOLE_STEPS, values: (_, ticks) => ticks.map(compact) });
const shareAxis = (label) => axis(label, { size: 48, space: 26, values: (_, ticks) => ticks.map((tick) => `${number(tick)}%`) });
const fromZero = { range: (_, least, most) => [0, most * 1.05 || 1] };
const ink = (colour) => () => cssColour(colour === "none" ? "soft" : colour);
const columns = (colour, align) => ({ fill: ink(colour), width: 0, points: { show: false }, paths: uPlot.paths.bars({ size: [0.8], align }) });

// `describe` puts the values at one index into words, `rows` gives the CSV, and `key` names the colours.
function chart({ title, height, data, options, describe, rows, key = [] }) {
  const holder = el("div", { class: "plot", tabindex: 0, role: "img", "aria-label": `${title}. The arrow keys read out its values.` });
  const readout = el("span", { class: "note", "aria-live": "polite" });
  holder.style.height = `${height}px`;
  let at = -1;
  const read = (index) => readout.replaceChildren(...[index === null ? [] : describe((at = index))].flat(Infinity).filter(Boolean));
  const plot = new uPlot({
    width: 300, height, padding: [8, 16, 0, 0], legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
    ...options,
    hooks: { ...options.hooks, setCursor: [({ cursor }) => read(cursor.idx ?? null)] },
  }, data, holder);
  holder.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) plot.setCursor({ left: plot.valToPos(data[0][clamp(at + step, ...plot.series[0].idxs)], "x"), top: 1 });
  });
  const observer = new ResizeObserver(() => holder.clientWidth && plot.setSize({ width: holder.clientWidth, height }));
  observer.observe(holder);
  plots.set(plot, observer);
  const picture = el("button", { class: "quiet", title: `Download ${fileName(title, "png")}`, onclick: () => savePicture(plot.ctx.canvas, title, key) }, "PNG");
  return el("figure", {}, holder, el("figcaption", {}, readout, csvButton("CSV", title, rows, "quiet"), picture));
}

// `values` are counts, shown as shares of their total.
function columnChart(title, across, up, labels, values) {
  const shares = values.map((value) => (100 * value) / (sum(values) || 1));
  const places = labels.map((_, at) => at);
  return chart({
    title, height: 200, data: [places, shares],
    options: {
      scales: { x: { time: false, range: [-0.5, labels.length - 0.5] }, y: fromZero },
      axes: [axis(across, { size: 24, grid: { show: false }, splits: places, values: labels }), shareAxis(`Share of ${up}s`)],
      series: [{}, columns("c0", 0)],
    },
    describe: (at) => `${labels[at]}: ${counted(values[at], up)}, ${percent(shares[at] / 100)}`,
    rows: () => [[across, `${up}s`], ...places.map((at) => [labels[at], values[at]])],
  });
}

// Points are [x, y], both 1 or more.
function logChart(title, across, up, points, { joined = false } = {}) {
  const scale = { time: false, distr: 3, range: (_, least, most) => [1, Math.max(10, most * 1.2)] };
  const powers = (_, __, least, most) => WHOLE_STEPS.filter((step, at) => at % 3 === 0 && step <= most);
  const logAxis = (label, size) => axis(label, { size, splits: powers, filter: (_, ticks) => ticks, values: (_, ticks) => ticks.map(compact) });
  const dots = { paths: () => null, points: { show: true, size: 4, width: 0, fill: ink("c0") } };
  return chart({
    title, height: 200, data: [points.map(([x]) => x), points.map(([, y]) => y)],
    options: {
      scales: { x: scale, y: { ...scale } },
      axes: [logAxis(across, 24), logAxis(up, 42)],
      series: [{}, { stroke: ink("c0"), width: 2, ...(joined ? {} : dots) }],
    },
    describe: (at) => `${across}: ${number(points[at][0])}. ${up}: ${number(points[at][1])}.`,
    rows: () => [[across, up], ...points],
  });
}

// `use` is the first period in which there was a post, then the counts from there on.
const byPeriod = ([first, ...counts] = [0]) => overview.periods.starts.map((_, at) => counts[at - first] ?? 0);

// Each of `lines` is { label, colour, counts }. One is drawn as columns, with the spans in `shaded` behind them.
function timeChart(title, lines, { height = 170, shares = false, shaded = [] } = {}) {
  const { unit, labels, starts, posts } = overview.periods;
  const length = PERIOD_SECONDS[unit];
  const values = lines.map(({ counts }) => counts.map((count, at) => (shares ? (posts[at] ? (100 * count) / posts[at] : null) : count)));
  const used = starts.findIndex((_, at) => lines.some(({ counts }) => counts[at]));
  const first = Math.max(0, Math.min(used - 2, starts.length - 12)); // a long empty lead would squeeze the rest
  const shown = (value) => (shares ? `${(value ?? 0).toFixed(1)}%` : number(value));
  const line = ({ colour }) => (lines.length > 1 ? { stroke: ink(colour), width: 2, points: { show: starts.length < 3 } } : columns(colour, 0));
  function shade(plot) {
    plot.ctx.fillStyle = cssColour("burst");
    for (const { start, end } of shaded) {
      const [left, right] = [start, end].map((time) => plot.valToPos(time, "x", true));
      plot.ctx.fillRect(left - 2, plot.bbox.top, right - left + 4, plot.bbox.height);
    }
  }
  const timeAxis = axis(`${topicLabel(unit)} (UTC)`, {
    size: 36, space: 54, grid: { show: false }, values: TIME_TICKS, lineGap: 1.2,
    incrs: [1, 2, 3, 6, 12, 24, 48, 96, 168, 360, 720, 1440, 2160, 4320, 8760, 17520, 43800, 87600, 438000]
      .map((step) => step * 3600).filter((step) => step >= Math.min(length, 86400)),
  });
  return chart({
    title, height, key: lines.length > 1 ? lines : [], data: [starts.map((start) => start + length / 2), ...values],
    options: {
      tzDate: (time) => uPlot.tzDate(new Date(time * 1000), "Etc/UTC"),
      scales: { x: { range: [starts[first], starts.at(-1) + length] }, y: fromZero },
      axes: [timeAxis, shares ? shareAxis("Share of all posts") : countAxis("Posts")],
      series: [{}, ...lines.map(line)],
      hooks: { drawClear: [shade] },
    },
    describe: (at) => [`${labels[at]}: `, spaced(lines.map(({ label }, which) => [theirs(label), ` ${shown(values[which][at])}`]), " · ")],
    rows: () => [
      ["period", "all posts", ...lines.map(({ label }) => label)],
      ...starts.map((start, at) => [iso(start), posts[at], ...lines.map(({ counts }) => counts[at])]),
    ],
  });
}
