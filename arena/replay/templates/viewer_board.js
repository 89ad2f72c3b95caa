// Draws one frame on an SVG board. Sizes are multiples of a piece's radius.

const COLORS = ["white", "black"];

function shape(parent, tag, className, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  if (className) made.setAttribute("class", className);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return parent.appendChild(made);
}

// A group whose origin is the point, and whose unit is a piece's radius.
function onPoint(svg, board, point, className) {
  const [x, y] = board.points[point];
  const transform = `translate(${x} ${y}) scale(${board.radius})`;
  return shape(shape(svg, "g", className, { "data-point": point }), "g", "", { transform });
}

// Browsers round tiny fonts, so text is set large and scaled down.
function label(parent, text, x, y, size) {
  const transform = `translate(${x} ${y}) scale(${size / 20})`;
  shape(parent, "text", "", { transform, "font-size": 20 }).textContent = text;
}

function drawEmptyBoard(svg, board, tiled) {
  const [left, top, width, height] = board.box;
  const span = Math.max(width, height);
  const margin = 0.085 * span;
  const box = [left - margin, top - margin, width + 2 * margin, height + 2 * margin];
  svg.setAttribute("viewBox", box.join(" "));
  for (const [x, y, holds] of tiled ? board.tiles : []) {
    shape(svg, "rect", holds ? "mv-tile mv-holds" : "mv-tile", {
      x: x - 0.47, y: y - 0.47, width: 0.94, height: 0.94, rx: 0.08, "stroke-width": 0.02,
    });
  }
  shape(svg, "path", "mv-lines", { d: board.lines, "stroke-width": span * (tiled ? 0.003 : 0.007) });
  for (const [x, y] of Object.values(board.points)) {
    shape(svg, "circle", "mv-point", { cx: x, cy: y, r: Math.min(0.016 * span, board.radius / 3) });
  }
  const size = 0.04 * span;
  for (const [file, x] of board.files) label(svg, file, x, top + height + 0.58 * margin, size);
  for (const [rank, y] of board.ranks) label(svg, rank, left - 0.58 * margin, y, size);
}

// Leaves the empty board, which is drawn anew only if it is another one.
function clearBoard(svg, board, tiled) {
  if (svg.drawn?.board !== board || svg.drawn.tiled !== tiled) {
    svg.replaceChildren();
    drawEmptyBoard(svg, board, tiled);
    svg.drawn = { board, tiled, last: svg.lastChild };
  }
  while (svg.lastChild !== svg.drawn.last) svg.lastChild.remove();
}

function drawPiece(svg, board, point, color, className) {
  const piece = onPoint(svg, board, point, `${className} mv-${COLORS[color]}`);
  shape(piece, "circle", "", { r: 1, "stroke-width": 0.06 });
  shape(piece, "circle", "mv-groove", { r: 0.64, "stroke-width": 0.05 });
  return piece;
}

function drawTrail(svg, board, move) {
  const [from, to] = [board.points[move.source], board.points[move.target]];
  const d = board.curves[`${move.source}-${move.target}`] ?? `M${from}L${to}`;
  shape(svg, "path", "mv-last", { d, "stroke-width": 0.18 * board.radius });
}

function drawMark(svg, board, frame) {
  const { better, sign, kind } = frame.mark;
  const frameOf = (point, className) => shape(onPoint(svg, board, point, className), "rect", "mv-better", {
    x: -1.2, y: -1.2, width: 2.4, height: 2.4, rx: 0.15, "stroke-width": 0.15,
  });
  frameOf(better.target, "mv-better-target");
  if (better.source) frameOf(better.source, "").setAttribute("stroke-dasharray", "0.3 0.3");
  const badge = onPoint(svg, board, frame.move.target, "mv-badge");
  if (kind === "deciding") shape(badge, "path", "", { d: "M.8-1.6l.8 .8-.8 .8-.8-.8z", "stroke-width": 0.07 });
  else shape(badge, "circle", "", { cx: 0.8, cy: -0.8, r: 0.55, "stroke-width": 0.07 });
  label(badge, sign, 0.8, -0.8, 0.66);
}

// A side's spent mills are dashed in its colour. Where both have spent one, their dashes alternate.
function drawMemory(svg, board, { marked, spent }) {
  const dash = 0.45 * board.radius;
  spent.forEach((mills, color) => {
    for (const index of mills) {
      shape(svg, "path", `mv-spent mv-spent-${COLORS[color]}`, {
        d: board.mills[index][1], "stroke-width": 0.8 * dash,
        "stroke-dasharray": `${dash} ${2 * dash}`, "stroke-dashoffset": 1.5 * dash * color,
      });
    }
  });
  for (const point of marked) {
    shape(onPoint(svg, board, point, "mv-marked"), "rect", "", {
      x: -0.65, y: -0.65, width: 1.3, height: 1.3, rx: 0.12, "stroke-width": 0.06,
    });
  }
}

function glide(piece, board, move) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const [from, to] = [board.points[move.source ?? move.target], board.points[move.target]];
  const transform = `translate(${from[0] - to[0]}px, ${from[1] - to[1]}px)`;
  piece.parentNode.animate(
    [{ transform, opacity: move.source ? 1 : 0 }, { transform: "none", opacity: 1 }],
    { duration: 150, easing: "ease-out" },
  );
}

function drawFrame(svg, board, frame, { tiled, animated }) {
  const { move, pieces, mover, memory } = frame;
  clearBoard(svg, board, tiled && board.tiles.length > 0);
  for (const index of frame.mills) {
    shape(svg, "path", frame.closed.includes(index) ? "mv-mill" : "mv-mill mv-standing", {
      d: board.mills[index][1], "stroke-width": 0.75 * board.radius,
    });
  }
  drawMemory(svg, board, memory);
  if (move?.source) {
    drawTrail(svg, board, move);
    shape(onPoint(svg, board, move.source, "mv-source"), "circle", "mv-last", {
      r: 0.6, "stroke-width": 0.16, "stroke-dasharray": "0.27 0.2",
    });
  }
  if (move?.removed) {
    if (!memory.marked.includes(move.removed)) drawPiece(svg, board, move.removed, 1 - mover, "mv-taken");
    shape(onPoint(svg, board, move.removed, "mv-cross"), "path", "mv-removed", {
      d: "M-.65-.65L.65.65M-.65.65L.65-.65", "stroke-width": 0.28,
    });
  }
  for (const [point, color] of pieces) {
    const piece = drawPiece(svg, board, point, color, "mv-piece");
    if (point !== move?.target) continue;
    shape(piece, "circle", "mv-last", { r: 1.13, "stroke-width": 0.18 });
    if (animated) glide(piece, board, move);
  }
  if (frame.mark) drawMark(svg, board, frame);
  const held = (color) => [...pieces.keys()].filter((point) => pieces.get(point) === color).sort();
  const listed = COLORS.map((name, color) => `${name}: ${held(color).join(", ") || "none"}`);
  if (memory.marked.length) listed.push(`marked: ${memory.marked.join(", ")}`);
  memory.spent.forEach((mills, color) => {
    if (mills.length) listed.push(`spent by ${COLORS[color]}: ${mills.map((at) => board.mills[at][0].join("-")).join(", ")}`);
  });
  svg.setAttribute("aria-label", `Board. ${listed.join("; ")}`);
}
