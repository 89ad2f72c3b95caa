// Unpacks a game's data into frames. Nothing here judges a move.

const RESULTS = { "1-0": "1–0", "0-1": "0–1", "1/2-1/2": "½–½", "*": "unfinished" };
const NO_MEMORY = { marked: [], spent: [[], []], words: [] };
const WINS = ["1-0", "0-1"];

function readMove(text) {
  const [step, removed] = text.split("x");
  const [target, source] = step.split("-").reverse();
  return { text, source, target, removed };
}

function startFrame({ pieces, ...rest }) {
  return { ...rest, pieces: new Map(pieces.flatMap((points, color) => points.map((at) => [at, color]))) };
}

function unpack(game, board, phrases) {
  const memory = game.memory?.[0] ?? NO_MEMORY;
  const frames = [{ ...startFrame(game.start ?? board.start), memory, mills: game.mills?.[0] ?? [], closed: [], said: phrases[game.said[0]] }];
  for (const move of game.moves.split(" ").filter(Boolean).map(readMove)) {
    const turn = frames.length;
    const before = frames[turn - 1];
    const mover = before.next;
    const pieces = new Map(before.pieces).set(move.target, mover);
    pieces.delete(move.source);
    pieces.delete(move.removed);
    const mills = game.mills?.[turn] ?? before.mills;
    const [kind, sign, words, better] = game.marks?.[turn] ?? [];
    frames.push({
      move, mover, pieces, mills, next: 1 - mover,
      memory: game.memory?.[turn] ?? before.memory,
      hands: before.hands.map((count, color) => count - (color === mover && !move.source)),
      quiet: game.quiet?.[turn] ?? (move.source && !move.removed ? before.quiet + 1 : 0),
      closed: mills.filter((index) => !before.mills.includes(index)),
      opening: turn <= (game.opening ?? 0),
      said: phrases[game.said[turn]].replace("%", move.text),
      mark: kind && { kind, sign, words, better: readMove(better) },
    });
  }
  return frames;
}

// As `str(position)` writes it.
function positionText(board, { pieces, next, hands, quiet, memory }) {
  const sign = (point) => "WB"[pieces.get(point)] ?? (memory.marked.includes(point) ? "X" : ".");
  const rows = board.rows.map((row) => row.map(sign).join(""));
  return [rows.join("/"), "wb"[next], ...hands, quiet, ...memory.words].join(" ");
}
