// The map: discs and labels on a canvas, and what the pointer is on.

class TagMap {
  selected = null;
  lit = null; // the tags that stay bright, or null for all
  layers = new Map(); // the tags of each colour
  labels = [];
  drawnLabels = [];

  // `controls` lie over the canvas, so no label goes under them.
  constructor(canvas, { tooltip, controls, open, steered }) {
    Object.assign(this, { canvas, tooltip, controls, context: canvas.getContext("2d") });
    const changed = () => {
      this.hover(null);
      this.redraw();
    };
    this.camera = new Camera(canvas, changed, steered);
    new ResizeObserver(() => {
      this.camera.measure();
      this.paint();
    }).observe(canvas);
    canvas.addEventListener("pointermove", (event) => {
      if (!event.buttons) this.hover(this.tagAt(event.offsetX, event.offsetY, 5));
    });
    canvas.addEventListener("pointerleave", () => this.hover(null));
    canvas.addEventListener("click", (event) => {
      const tag = this.tagAt(event.offsetX, event.offsetY, event.pointerType === "touch" ? 16 : 5);
      if (tag && this.camera.dragged <= 6 && event.detail < 2) open(tag);
    });
    const central = () => this.tagAt(this.camera.width / 2, this.camera.height / 2, Infinity);
    canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !tags.length) return;
      if (event.key === "Enter") return open(central());
      if (event.key === "+" || event.key === "=") this.zoomBy(1.4);
      if (event.key === "-") this.zoomBy(1 / 1.4);
      if (event.key === "0") this.showAll();
      this.hover(central());
    });
    canvas.addEventListener("blur", () => this.hover(null));
  }

  zoomBy(factor) {
    this.camera.zoomBy(factor, this.selected ? [this.selected] : [...(this.lit ?? tags)]);
  }

  showAll() {
    this.camera.showAll();
    this.camera.steered();
  }

  highlight(lit, selected = null) {
    Object.assign(this, { lit: lit && new Set(lit), selected, labelledAt: null });
    this.redraw();
  }

  recolour() {
    this.layers = new Map();
    for (const tag of tags) {
      const colour = colourOf(tag);
      (this.layers.get(colour) ?? this.layers.set(colour, []).get(colour)).push(tag);
    }
    this.redraw();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => this.paint());
  }

  tagAt(left, top, reach) {
    const { camera } = this;
    const label = this.drawnLabels.find(({ tag, size, half, right, down }) => {
      const [x, y] = camera.onScreen(tag);
      return Math.abs(left - x - right) < half && Math.abs(top - y - down) < size / 2;
    });
    if (label) return label.tag;
    let nearest = null;
    for (const tag of tags) {
      const [x, y] = camera.onScreen(tag);
      const gap = Math.hypot(left - x, top - y) - camera.radius(tag);
      if (gap < reach) [nearest, reach] = [tag, gap];
    }
    return nearest;
  }

  hover(tag) {
    if (tag === this.hovered) return;
    const { tooltip, camera } = this;
    this.hovered = tag;
    this.canvas.classList.toggle("pointing", Boolean(tag));
    tooltip.hidden = !tag;
    this.redraw();
    if (!tag) return;
    const about = [counted(tag.posts, "post"), groupOf(tag, state.colour)?.label];
    tooltip.replaceChildren(el("strong", {}, tagName(tag)), note(spaced(about.filter(Boolean).map((part) => theirs(part)), " · ")));
    const [x, y] = camera.onScreen(tag);
    const above = y - camera.radius(tag) - tooltip.offsetHeight - 8;
    tooltip.style.left = `${clamp(x - tooltip.offsetWidth / 2, 4, camera.width - tooltip.offsetWidth - 4)}px`;
    tooltip.style.top = `${above > 4 ? above : y + camera.radius(tag) + 8}px`;
  }

  paint() {
    const { canvas, context, camera } = this;
    this.frame = 0;
    canvas.width = Math.round(camera.width * devicePixelRatio);
    canvas.height = Math.round(camera.height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    this.paintSpokes();
    this.paintDiscs();
    this.paintLabels();
    canvas.dataset.zoom = camera.zoom.toFixed(2);
  }

  isLit(tag) {
    return !this.lit || this.lit.has(tag);
  }

  traceDisc(tag, extra = 0) {
    const [x, y] = this.camera.onScreen(tag);
    const radius = this.camera.radius(tag) + extra;
    this.context.beginPath();
    if (x < -radius || y < -radius || x > this.camera.width + radius || y > this.camera.height + radius) return;
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  paintSpokes() {
    const { context, camera, selected } = this;
    if (!selected) return;
    Object.assign(context, { strokeStyle: cssColour("ink"), globalAlpha: 0.25, lineWidth: 1 });
    context.beginPath();
    for (const tag of this.lit) {
      context.moveTo(...camera.onScreen(selected));
      context.lineTo(...camera.onScreen(tag));
    }
    context.stroke();
  }

  paintDiscs() {
    const { context } = this;
    for (const [colour, layer] of this.layers) {
      context.fillStyle = cssColour(colour);
      for (const tag of layer) {
        context.globalAlpha = !this.isLit(tag) ? (this.selected ? 0.45 : 0.14) : this.lit ? 1 : 0.85;
        this.traceDisc(tag);
        context.fill();
      }
    }
    Object.assign(context, { strokeStyle: cssColour("ink"), globalAlpha: 1, lineWidth: 1.5 });
    for (const tag of [this.selected, this.hovered].filter(Boolean)) {
      this.traceDisc(tag, 2);
      context.stroke();
    }
  }

  paintLabels() {
    const { context, camera, selected } = this;
    if (this.labelledAt !== camera.scale) {
      const candidates = selected ? new Set([selected, ...this.lit, ...tags]) : (this.lit ?? tags);
      this.labels = placeLabels([...candidates], camera, 24 + (selected ? this.lit.size : 0), selected);
      this.labelledAt = camera.scale;
    }
    const [ink, soft] = [cssColour("ink"), cssColour("soft")];
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
    context.strokeStyle = cssColour("paper");
    const { offsetLeft: controlsLeft, offsetTop: controlsTop } = this.controls;
    this.drawnLabels = [];
    for (const label of this.labels) {
      const { tag, size, half, right, down } = label;
      const [left, top] = camera.onScreen(tag);
      const [x, y] = [left + right, top + down];
      if (x < half || x > camera.width - half || y < size / 2 || y > camera.height - size / 2) continue;
      if (x + half > controlsLeft && y + size / 2 > controlsTop) continue;
      this.drawnLabels.push(label);
      context.font = labelFont(size);
      context.fillStyle = this.isLit(tag) ? ink : soft;
      context.strokeText(labelText(tag), x, y);
      context.fillText(labelText(tag), x, y);
    }
  }
}
