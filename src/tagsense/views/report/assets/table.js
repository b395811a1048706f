// Sortable tables, and CSV that a spreadsheet reads as text.

function csvCell(value) {
  if (typeof value === "number") return value;
  const text = (value ?? "").replace(/^(?='*[=+\-@\t\r])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

// `rows` gives the header and then the data, when asked.
function downloadButton(label, filename, rows) {
  function save() {
    const text = rows().map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
    const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })); // the mark tells Excel it is UTF-8
    el("a", { href, download: filename }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return el("button", { class: "button", onclick: save }, label);
}

// A column is { title, cell(row), order(row)?, style? }. One whose style is "number" sorts downwards first.
function sortableTable(columns, rows, sortedBy) {
  const lines = new Map(rows.map((row) => [row, el("tr", {}, columns.map(({ cell, style }) => el("td", { class: style }, cell(row))))]));
  const body = el("tbody");
  const headers = columns.map((column, at) =>
    el("th", { scope: "col", class: column.style },
      column.order ? el("button", { onclick: () => sort(at) }, column.title) : column.title));

  function sort(at) {
    const { order, style } = columns[at];
    const before = headers[at].getAttribute("aria-sort");
    const down = before ? before === "ascending" : style === "number";
    for (const header of headers) header.removeAttribute("aria-sort");
    headers[at].setAttribute("aria-sort", down ? "descending" : "ascending");
    const compare = style === "number" ? (a, b) => a - b : new Intl.Collator().compare;
    const sorted = [...rows].sort((a, b) => (down ? -1 : 1) * compare(order(a), order(b)));
    body.replaceChildren(...sorted.map((row) => lines.get(row)));
  }

  sort(sortedBy);
  return el("table", {}, el("thead", {}, el("tr", {}, headers)), body);
}

const numberColumn = (title, value) => ({ title, style: "number", order: value, cell: (row) => number(value(row)) });
