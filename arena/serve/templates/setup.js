// Sets up a position by taps, keys or pasted text. The server says whether it can be, and why not.

"use strict";

const CHECK_PAUSE_MS = 150;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const BRUSH_KEYS = { w: "0", b: "1", Delete: "none", Backspace: "none" };
// As a sentence. A point's name keeps its small letter.
const capital = (words) => words.replace(/^[a-z](?!\d)/, (letter) => letter.toUpperCase()) + (/[.?]$/.test(words) ? "" : ".");

class Setup {
  #form = part.setup;
  #frame = null;
  #timer = null;
  #checks = 0;

  constructor() {
    if (!this.#form) return;
    const { hand, next, text, clear, start } = this.#form.elements;
    const changed = () => this.#change({ hands: [...hand].map((box) => Math.max(0, parseInt(box.value, 10) || 0)), next: Number(next.value) });
    for (const box of [...hand, ...next]) box.addEventListener("input", changed);
    text.addEventListener("input", () => this.#checkSoon(true));
    text.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey) return;
      event.preventDefault();
      this.#form.requestSubmit();
    });
    clear.addEventListener("click", () => this.#reset({ pieces: new Map(), hands: [0, 0], next: 0 }));
    start.addEventListener("click", () => this.#reset(startFrame(stage.board.start)));
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#study();
    });
  }

  get isOpen() {
    return this.#frame !== null;
  }

  // From that frame, or with null not at all.
  open(frame) {
    this.#frame = null;
    this.#checks += 1;
    clearTimeout(this.#timer);
    this.#form.hidden = !frame;
    root.classList.toggle("stage-editing", Boolean(frame));
    button.setup.textContent = frame ? "Cancel" : "Set up";
    if (frame) this.#show(frame, true);
  }

  draw() {
    const [svg, frame] = [part.board, this.#frame];
    const focused = svg.contains(document.activeElement) && document.activeElement.dataset.point;
    drawFrame(svg, stage.board, frame, { tiled: stage.tiled });
    drawPlayers(part, stage.game, frame, false);
    for (const point of stage.board.rows.flat()) {
      const spot = onPoint(svg, stage.board, point, "stage-spot");
      shape(spot, "circle", "stage-reach", { r: 1.25, "stroke-width": 0.12 });
      const target = spot.parentNode;
      const attributes = { role: "button", tabindex: 0, "aria-label": `${point}: ${COLORS[frame.pieces.get(point)] ?? "empty"}` };
      for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
      target.addEventListener("click", () => this.#paint(point, this.#form.elements.brush.value));
      target.addEventListener("keydown", (event) => this.#press(event, point));
    }
    if (focused) this.#focus(focused);
    part.prompt.textContent = "Set up a position.";
    part.said.textContent = "Tap a point, or use the arrow keys with W, B and Delete.";
    part.blunder.textContent = "";
  }

  #focus(point) {
    part.board.querySelector(`[role=button][data-point="${point}"]`)?.focus({ preventScroll: true });
  }

  #press(event, point) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const brush = ["Enter", " "].includes(key) ? this.#form.elements.brush.value : BRUSH_KEYS[key];
    if (!(brush || ARROWS[key]) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (brush) this.#paint(point, brush);
    else this.#focus(nextPoint(point, ARROWS[key]));
  }

  // A piece comes from its side's hand while that has any, and a second tap takes it off again.
  #paint(point, brush) {
    const [pieces, hands] = [new Map(this.#frame.pieces), [...this.#frame.hands]];
    const [old, color] = [pieces.get(point), Number(brush)];
    const isPlacing = hands.some(Boolean);
    if (pieces.delete(point) && isPlacing) hands[old] += 1;
    if (brush !== "none" && old !== color) {
      pieces.set(point, color);
      hands[color] = Math.max(0, hands[color] - 1);
    }
    const memory = { ...NO_MEMORY, marked: this.#frame.memory.marked.filter((at) => at !== point) };
    this.#change({ pieces, hands, memory });
  }

  #reset(frame) {
    this.#change({ ...frame, memory: NO_MEMORY });
  }

  #change(changes) {
    this.#show({ ...this.#frame, quiet: 0, ...changes }, true);
  }

  #show({ pieces, hands, next, quiet, memory }, asText) {
    this.#frame = { pieces, hands, next, quiet, memory, mills: [], closed: [] };
    const { hand, next: side, text } = this.#form.elements;
    hand.forEach((box, color) => {
      if (box !== document.activeElement || Number(box.value) !== hands[color]) box.value = hands[color];
    });
    side.value = next;
    this.draw();
    if (!asText) return;
    text.value = positionText(stage.board, this.#frame);
    this.#checkSoon(false);
  }

  #checkSoon(isPasted) {
    clearTimeout(this.#timer);
    this.#checks += 1;
    this.#timer = setTimeout(() => this.#check(isPasted), CHECK_PAUSE_MS);
  }

  // What the text stands for, or null.
  async #check(isPasted) {
    clearTimeout(this.#timer);
    const asked = ++this.#checks;
    const read = await askJson(`${ROOT}/explore/read`, { variant: stage.board.name, text: this.#form.elements.text.value });
    if (!read || asked !== this.#checks) return null;
    part.remark.textContent = read.problem ? capital(read.problem) : read.remark;
    if (read.problem) return null;
    if (isPasted) this.#show(unpack(read.data.games[0], stage.board, read.data.phrases).at(-1), false);
    return read;
  }

  async #study() {
    const read = await this.#check(false);
    if (!read) return;
    const query = new URLSearchParams({ variant: stage.board.name, ...(read.position && { position: read.position }) });
    const wanted = new URL(`${location.pathname}?${query}${hashFor({ turn: 0, line: read.data.games[0].moves })}`, location.href);
    if (wanted.search !== location.search) return location.assign(wanted);
    history.pushState(null, "", wanted);
    followAddress();
  }
}

// The nearest point that way, where going aside counts more than going far.
function nextPoint(point, [right, down]) {
  const [x, y] = stage.board.points[point];
  const costs = Object.entries(stage.board.points).map(([name, at]) => {
    const [ahead, aside] = [(at[0] - x) * right + (at[1] - y) * down, (at[0] - x) * down + (at[1] - y) * right];
    return [ahead > 0.01 ? ahead + 10 * Math.abs(aside) : Infinity, name];
  });
  const [cost, name] = costs.reduce((one, other) => (other[0] < one[0] ? other : one));
  return cost < Infinity ? name : point;
}
