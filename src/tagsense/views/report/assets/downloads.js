// Saving a table as CSV that a spreadsheet reads as text, and a canvas as a picture.

const fileName = (title, ending) =>
  `${shorten(title, 60).toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "")}.${ending}`;

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function csvCell(value) {
  if (typeof value === "number") return value;
  const text = (value ?? "").replace(/^(?='*(\s*[=+\-@]|[\t\r]))/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

// `rows` gives the header and then the data, when asked.
function csvButton(label, title, rows, style = "button") {
  function onclick() {
    const text = rows().map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
    save(new Blob(["\ufeff", text], { type: "text/csv" }), fileName(title, "csv")); // the mark tells Excel it is UTF-8
  }
  return el("button", { class: style, onclick, title: `Download ${fileName(title, "csv")}` }, label);
}

// `key` is a list of { label, colour }, which is set under the picture.
function savePicture(source, title, key = []) {
  const [scale, line, column] = [source.width / source.clientWidth, 20, 230];
  const columns = Math.max(1, Math.floor(source.clientWidth / column));
  const height = source.height + scale * (36 + line * Math.ceil(key.length / columns) + 8);
  const canvas = el("canvas", { width: source.width, height: Math.round(height) });
  const context = canvas.getContext("2d");
  context.fillStyle = cssColour("paper");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(source, 0, 32 * scale);
  context.scale(scale, scale);
  Object.assign(context, { fillStyle: cssColour("ink"), font: `600 14px ${FONT}`, textBaseline: "middle" });
  context.fillText(title, 12, 17);
  context.font = `12px ${FONT}`;
  key.forEach(({ label, colour }, at) => {
    const [x, y] = [12 + column * (at % columns), source.clientHeight + 46 + line * Math.floor(at / columns)];
    context.fillStyle = cssColour(colour);
    context.fillRect(x, y - 5, 10, 10);
    context.fillStyle = cssColour("ink");
    context.fillText(isolated(shorten(label, 32)), x + 16, y);
  });
  canvas.toBlob((blob) => save(blob, fileName(title, "png")));
}
