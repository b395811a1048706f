// Which tags get a label: the most used first, wherever there is room.
// The choice depends on the zoom alone, so labels hold still while the map is panned.

const CELL = 64;
const SPECK = 4.5; // a disc of a smaller radius may lie under a label
const ruler = document.createElement("canvas").getContext("2d");
const labelText = (tag) => isolated(shorten(signed(tag), 26));
const labelFont = (size) => `${size >= 13 ? 600 : 500} ${size}px ${FONT}`;

function labelWidth(tag, size) {
  if (!tag.emWidth) {
    ruler.font = labelFont(20);
    tag.emWidth = ruler.measureText(labelText(tag)).width / 20;
  }
  return tag.emWidth * size;
}

// Boxes are [centre x, centre y, half width, half height], filed under the grid cells that they touch.
class Boxes {
  cells = new Map();

  static keys([x, y, wide, tall]) {
    const keys = [];
    for (let column = Math.floor((x - wide) / CELL); column * CELL <= x + wide; column++) {
      for (let row = Math.floor((y - tall) / CELL); row * CELL <= y + tall; row++) keys.push(column * 4096 + row);
    }
    return keys;
  }

  add(box) {
    for (const key of Boxes.keys(box)) (this.cells.get(key) ?? this.cells.set(key, []).get(key)).push(box);
  }

  overlap(box) {
    const hits = (other) =>
      Math.abs(box[0] - other[0]) < box[2] + other[2] && Math.abs(box[1] - other[1]) < box[3] + other[3];
    return Boxes.keys(box).some((key) => this.cells.get(key)?.some(hits));
  }
}

// Each label is { tag, size, half (of its width), right, down (its offsets from the disc's centre) }.
// The first `leading` candidates may cover discs if they must.
function placeLabels(candidates, camera, leading, selected) {
  const [taken, discs, labels] = [new Boxes(), new Boxes(), []];
  const core = (tag) => [tag.x * camera.scale, tag.y * camera.scale, 0.75 * camera.radius(tag), 0.75 * camera.radius(tag)];
  for (const tag of candidates) if (camera.radius(tag) > SPECK) discs.add(core(tag));
  const air = clamp(9 - 2 * camera.zoom, 2, 7) * clamp(candidates.length / 1500, 0.3, 1.2); // a crowded map needs more
  candidates.forEach((tag, rank) => {
    const [x, y] = core(tag);
    const radius = camera.radius(tag) + (tag === selected ? 3 : 0);
    const size = tag === selected ? 16 : Math.round(clamp(10 + radius / 5, 11, 15));
    const half = labelWidth(tag, size) / 2;
    const [beside, under] = [radius + half + 3, radius + size * 0.62];
    const box = ([right, down], margin) => [x + right, y + down, half + margin, size * 0.45 + margin];
    const free = [[0, under], [0, -under], [beside, 0], [-beside, 0]].filter((side) => !taken.overlap(box(side, air + 2)));
    const side = free.find((side) => !discs.overlap(box(side, 0))) ?? (rank < leading && free[0]);
    if (!side) return;
    labels.push({ tag, size, half, right: side[0], down: side[1] });
    taken.add(box(side, air));
    discs.add(core(tag)); // another's label over this disc would seem to name it
  });
  return labels;
}
