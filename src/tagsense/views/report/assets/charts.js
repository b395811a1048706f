// Small SVG charts: columns, and points on logarithmic axes.

const CHART = { width: 340, left: 34, top: 8, bottom: 22 };

function chart(description, width, height, ...children) {
  const viewBox = `0 0 ${width} ${height}`;
  return el("figure", {}, svg("svg", { viewBox, role: "img", "aria-label": description }, children));
}

const gridLine = (y, label, width) => [
  svg("line", { class: "grid", x1: CHART.left, x2: width, y1: y, y2: y }),
  svg("text", { x: CHART.left - 6, y: y + 4, "text-anchor": "end" }, label),
];

function roundTicks(most) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((step) => most / step <= 4);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
}

// Columns are { label, value }. Of many, only the first, the middle and the last are named on the axis.
function columnChart(description, columns, noun, { width = CHART.width, height = 190, colour = "c0" } = {}) {
  const ticks = roundTicks(Math.max(1, ...columns.map((column) => column.value)));
  const floor = height - CHART.bottom;
  const y = (value) => floor - (value / ticks.at(-1)) * (floor - CHART.top);
  const step = (width - CHART.left) / columns.length;
  const thick = Math.min(step * 0.8, 56);
  const few = sum(columns.map(({ label }) => label.length + 2)) < 48;
  const anchors = { 0: "start", [columns.length >> 1]: "middle", [columns.length - 1]: "end" };
  const drawn = columns.map(({ label, value }, at) => {
    const left = CHART.left + at * step;
    const anchor = few ? "middle" : anchors[at];
    const tall = value ? Math.max(1, floor - y(value)) : 0;
    return [
      svg("rect", { class: `column ${colour}`, x: left + (step - thick) / 2, y: floor - tall, width: thick, height: tall }),
      svg("rect", { class: "target", x: left, y: CHART.top, width: step, height: floor - CHART.top },
        svg("title", {}, `${label}: ${counted(value, noun)}`)),
      anchor &&
        svg("text", { x: left + step * { start: 0, middle: 0.5, end: 1 }[anchor], y: height - 5, "text-anchor": anchor }, label),
    ];
  });
  return chart(description, width, height, ticks.map((tick) => gridLine(y(tick), compact(tick), width)), drawn);
}

// Points are [x, y], both 1 or more.
function logChart(description, points, xName, { joined = false } = {}) {
  const [height, floor, right] = [204, 168, CHART.width - 12];
  const decades = (axis) => Math.max(1, Math.ceil(Math.log10(Math.max(1, ...points.map((point) => point[axis])))));
  const [across, up] = [decades(0), decades(1)];
  const x = (value) => CHART.left + 4 + (Math.log10(value) / across) * (right - CHART.left - 4);
  const y = (value) => floor - (Math.log10(value) / up) * (floor - CHART.top);
  const powers = (count) => Array.from({ length: count + 1 }, (_, power) => 10 ** power);
  return chart(description, CHART.width, height,
    powers(up).map((tick) => gridLine(y(tick), compact(tick), CHART.width)),
    powers(across).map((tick) => svg("text", { x: x(tick), y: floor + 17, "text-anchor": "middle" }, compact(tick))),
    svg("text", { x: (CHART.left + right) / 2, y: height - 2, "text-anchor": "middle" }, xName),
    joined
      ? svg("polyline", { class: "curve", points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") })
      : points.map(([a, b]) => svg("circle", { class: "point", cx: x(a), cy: y(b), r: 2.2 })));
}

// `use` is the first period in which there was a post, then the counts from there on.
function useChart([first, ...counts], options) {
  const { unit, labels } = overview.periods;
  const columns = labels.map((label, at) => ({ label, value: counts[at - first] ?? 0 }));
  const peak = columns.reduce((best, column) => (column.value > best.value ? column : best));
  return columnChart(`Posts by ${unit}. The most were ${number(peak.value)}, in ${peak.label}.`, columns, "post", options);
}
