// Which part of the map is in view, and the gestures and keys that change it.

const [LEAST_ZOOM, DEEPEST_ZOOM] = [0.8, 40];
const FLIGHT_MS = 450;

class Camera {
  x = 0;
  y = 0;
  zoom = 1; // 1 shows the whole map

  // `changed` is called at every step, and `steered` when the reader moves the map.
  constructor(canvas, changed, steered) {
    Object.assign(this, { canvas, changed, steered, whole: Camera.bounds(tags) });
    this.x = this.whole.x;
    this.y = this.whole.y;
    this.measure();
    this.listen();
  }

  static bounds(some) {
    if (!some.length) return { x: 0, y: 0, width: 1, height: 1 };
    const reach = (axis, sign) => sign * Math.max(...some.map((tag) => sign * tag[axis] + tag.radius));
    const [left, right, top, bottom] = [reach("x", -1), reach("x", 1), reach("y", -1), reach("y", 1)];
    return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
  }

  measure() {
    this.width = this.canvas.clientWidth || this.width || 800;
    this.height = this.canvas.clientHeight || this.height || 600;
    this.unit = this.fitting(this.whole);
  }

  fitting(box) {
    const margin = Math.min(110, this.width / 8);
    return Math.min((this.width - margin) / Math.max(box.width, 120), (this.height - margin * 0.6 - 30) / Math.max(box.height, 120));
  }

  // Where the camera is, or is flying to, as the address holds it.
  get view() {
    const { x, y, zoom } = this.goal ?? this;
    return `${x.toFixed(1)},${y.toFixed(1)},${zoom.toFixed(2)}`;
  }

  // Returns whether `view` could be read.
  restore(view) {
    const [x, y, zoom] = (view ?? "").split(",").map(Number);
    if (![x, y, zoom].every(Number.isFinite)) return false;
    Object.assign(this, { x, y, zoom: clamp(zoom, LEAST_ZOOM, DEEPEST_ZOOM) });
    this.shift(0, 0);
    return true;
  }

  get scale() {
    return this.unit * this.zoom;
  }

  // Discs grow more slowly than distances, so that zooming opens room for labels.
  radius(tag) {
    return Math.max(1.2, tag.radius * this.unit * this.zoom ** 0.5);
  }

  onScreen(tag) {
    return [(tag.x - this.x) * this.scale + this.width / 2, (tag.y - this.y) * this.scale + this.height / 2];
  }

  move(...how) {
    this.shift(...how);
    this.steered();
  }

  // Keeps the point (left, top) of the screen still while zooming, then pans.
  shift(right, down, factor = 1, left = this.width / 2, top = this.height / 2) {
    cancelAnimationFrame(this.flight);
    this.goal = null;
    const before = this.scale;
    this.zoom = clamp(this.zoom * factor, LEAST_ZOOM, DEEPEST_ZOOM);
    const slide = 1 / before - 1 / this.scale;
    const { x, y, width, height } = this.whole;
    this.x = clamp(this.x + (left - this.width / 2) * slide - right / this.scale, x - width / 2, x + width / 2);
    this.y = clamp(this.y + (top - this.height / 2) * slide - down / this.scale, y - height / 2, y + height / 2);
    this.changed();
  }

  flyTo(x, y, zoom) {
    cancelAnimationFrame(this.flight);
    this.goal = { x, y, zoom: clamp(zoom, 1, DEEPEST_ZOOM) };
    const [from, start] = [{ ...this }, performance.now()];
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const step = () => {
      const time = still ? 1 : Math.min(1, (performance.now() - start) / FLIGHT_MS);
      const eased = time * time * (3 - 2 * time);
      this.x = from.x + (x - from.x) * eased;
      this.y = from.y + (y - from.y) * eased;
      this.zoom = 1 / (1 / from.zoom + (1 / this.goal.zoom - 1 / from.zoom) * eased);
      this.changed();
      if (time < 1) this.flight = requestAnimationFrame(step);
    };
    step();
  }

  // Zooming in heads for the thick of `some` hashtags, since the middle of the view may be empty.
  zoomBy(factor, some) {
    const { x, y, zoom } = this.goal ?? this;
    const [wide, tall] = [this.width, this.height].map((side) => side / (2 * this.unit * zoom));
    const within = (share, centre) => (tag) => Math.abs(tag.x - centre.x) < share * wide && Math.abs(tag.y - centre.y) < share * tall;
    const seen = some.filter(within(1, { x, y }));
    const crowd = (centre) => seen.filter(within(0.8 / factor, centre)).length;
    const fullest = seen.slice(0, 200).reduce((best, tag) => (crowd(tag) > crowd(best) ? tag : best), { x, y });
    const centre = factor > 1 && 2 * crowd({ x, y }) < crowd(fullest) ? fullest : { x, y };
    this.flyTo(centre.x, centre.y, zoom * factor);
    this.steered();
  }

  showAll() {
    this.flyTo(this.whole.x, this.whole.y, 1);
  }

  // Frames the bulk of some tags: a few strays may stay outside.
  show(some) {
    if (!some.length) return;
    const median = (axis) => some.map((tag) => tag[axis]).sort((a, b) => a - b)[some.length >> 1];
    const [x, y] = [median("x"), median("y")];
    const away = (tag) => Math.hypot(tag.x - x, tag.y - y);
    const box = Camera.bounds([...some].sort((a, b) => away(a) - away(b)).slice(0, Math.ceil(0.9 * some.length)));
    this.flyTo(box.x, box.y, Math.min((0.8 * this.fitting(box)) / this.unit, this.readingZoom));
  }

  // Near enough for most of the tags in view to have a label.
  get readingZoom() {
    return Math.max(1.4, (95 * Math.sqrt(tags.length / (this.whole.width * this.whole.height))) / this.unit);
  }

  listen() {
    const canvas = this.canvas;
    const pointers = new Map();
    const grip = () => {
      const [a, b = a] = [...pointers.values()];
      return { x: (a[0] + b[0]) / 2, y: (a[1] + b[1]) / 2, span: Math.hypot(a[0] - b[0], a[1] - b[1]) || 1 };
    };
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      this.dragged = 0;
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!pointers.has(event.pointerId)) return;
      const before = grip();
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      const { x, y, span } = grip();
      this.dragged += Math.hypot(x - before.x, y - before.y, span - before.span);
      if (this.dragged) this.move(x - before.x, y - before.y, span / before.span, before.x, before.y);
    });
    canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    const wheel = (event) => {
      event.preventDefault();
      const rate = event.deltaMode ? 0.06 : event.ctrlKey ? 0.01 : 0.002;
      this.move(0, 0, Math.exp(clamp(-event.deltaY * rate, -0.5, 0.5)), event.offsetX, event.offsetY);
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
    canvas.addEventListener("dblclick", (event) => this.move(0, 0, event.shiftKey ? 0.5 : 2, event.offsetX, event.offsetY));
    const moves = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
    canvas.addEventListener("keydown", (event) => {
      if (!moves[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.move(...moves[event.key]);
    });
  }
}
