// Sortable tables. The address keeps the order, as the column's number and a minus for descending.

// A column is { title, cell(row), order(row)?, style? }. One whose style is "number" sorts downwards first.
function sortableTable(columns, rows, usualSort) {
  const lines = new Map(rows.map((row) => [row, el("tr", {}, columns.map(({ cell, style }) => el("td", { class: style }, cell(row))))]));
  const body = el("tbody");
  const headers = columns.map((column, at) =>
    el("th", { scope: "col", class: column.style },
      column.order ? el("button", { onclick: () => choose(at + 1) }, column.title) : column.title));
  let sorted;

  function sort(by) {
    sorted = by;
    const at = Math.abs(by) - 1;
    const { order, style } = columns[at];
    for (const header of headers) header.removeAttribute("aria-sort");
    headers[at].setAttribute("aria-sort", by < 0 ? "descending" : "ascending");
    const compare = style?.includes("number") ? (a, b) => a - b : new Intl.Collator().compare;
    const ordered = [...rows].sort((a, b) => Math.sign(by) * compare(order(a), order(b)));
    body.replaceChildren(...ordered.map((row) => lines.get(row)));
  }

  function choose(column) {
    sort(Math.abs(sorted) === column ? -sorted : columns[column - 1].style?.includes("number") ? -column : column);
    setOption("sort", sorted);
  }

  const asked = Number(state.options.sort);
  sort(columns[Math.abs(asked) - 1]?.order ? asked : usualSort);
  return el("table", {}, el("thead", {}, el("tr", {}, headers)), body);
}

const numberColumn = (title, value, style = "") => ({ title, style: `number ${style}`, order: value, cell: (row) => number(value(row)) });
