// Which tags get a label: the most used first, wherever there is room.
// The choice depends on the zoom alone, so labels hold still while the map is panned.

const LABEL_CELL = 64;
const ruler = document.createElement("canvas").getContext("2d");
const labelFamily = getComputedStyle(document.body).fontFamily;
const labelText = (tag) => shorten(signed(tag), 26);
const labelFont = (size) => `${size >= 13 ? 600 : 500} ${size}px ${labelFamily}`;

function labelWidth(tag, size) {
  if (!tag.emWidth) {
    ruler.font = labelFont(20);
    tag.emWidth = ruler.measureText(labelText(tag)).width / 20;
  }
  return tag.emWidth * size;
}

class Occupancy {
  cells = new Map();

  take(box) {
    const cells = [];
    for (let x = Math.floor(box.left / LABEL_CELL); x * LABEL_CELL <= box.right; x++) {
      for (let y = Math.floor(box.top / LABEL_CELL); y * LABEL_CELL <= box.bottom; y++) cells.push(x * 65536 + y);
    }
    const hits = (other) =>
      box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
    if (cells.some((cell) => this.cells.get(cell)?.some(hits))) return false;
    for (const cell of cells) this.cells.set(cell, [...(this.cells.get(cell) ?? []), box]);
    return true;
  }
}

// Each label is { tag, size, down }, where `down` is its distance below the disc's centre.
function placeLabels(candidates, camera, selected) {
  const room = new Occupancy();
  const labels = [];
  const air = clamp(7 - camera.zoom, 2, 6) * clamp(candidates.length / 1000, 0.3, 1.3);
  for (const tag of candidates) {
    const radius = camera.radius(tag);
    const size = tag === selected ? 16 : Math.round(clamp(10 + radius / 5, 11, 15));
    const [x, y, half] = [tag.x * camera.scale, tag.y * camera.scale, labelWidth(tag, size) / 2 + air + 1];
    const down = [radius + size * 0.65, -radius - size * 0.6].find((down) => {
      const [top, bottom] = [y + down - size / 2 - air, y + down + size / 2 + air];
      return room.take({ left: x - half, right: x + half, top, bottom });
    });
    if (down === undefined) continue;
    labels.push({ tag, size, down, half });
    // No later label may cover this disc, or it would seem to name it.
    const core = Math.max(0, radius - air - 1);
    room.take({ left: x - core, right: x + core, top: y - core, bottom: y + core });
  }
  return labels;
}
