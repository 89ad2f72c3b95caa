// One game on a page of the server: its board at some turn, with the buttons and keys that step.

"use strict";

const root = document.getElementById("stage");
const { part, button } = partsOf(root);
const SIDES = ["White", "Black"];
const STEP_KEYS = { Home: "start", ArrowLeft: "back", ArrowRight: "forward", End: "end", m: "mat" };
const hashOf = () => new URLSearchParams(location.hash.slice(1));
const stage = { game: null, board: null, frames: [], turn: 0, tiled: hashOf().get("mat") === "1" };
const lastTurn = () => stage.frames.length - 1;
const address = new Address();

// The address after "#", with the mat and without what is empty.
function hashFor(values) {
  const kept = Object.entries({ ...values, mat: stage.tiled ? 1 : "" }).filter(([, value]) => value !== "");
  return `#${new URLSearchParams(kept)}`;
}

function setGame({ games: [game], boards: [board], phrases }) {
  const same = JSON.stringify(board) === JSON.stringify(stage.board);
  Object.assign(stage, { game, board: same ? stage.board : board, frames: unpack(game, board, phrases) });
  if (part.moves) listMoves(part.moves, stage.frames, () => "#");
  if (button.mat) button.mat.hidden = !board.tiles.length;
}

function drawTurn(wanted, animated = false) {
  const turn = (stage.turn = Math.max(0, Math.min(lastTurn(), wanted)));
  const frame = stage.frames[turn];
  const over = turn === lastTurn() && stage.game.result !== "*";
  drawFrame(part.board, stage.board, frame, { tiled: stage.tiled, animated: animated && turn > 0 });
  drawPlayers(part, stage.game, frame, over);
  part.said.textContent = turn ? `Turn ${turn}: ${frame.said}` : frame.said;
  part.blunder.textContent = frame.mark ? `${frame.mark.sign} ${frame.mark.words}` : "";
  part.prompt.textContent = over ? stage.game.ending : "";
  if (part.moves) {
    part.comment.textContent = over ? stage.game.comment ?? "" : "";
    button.mat.ariaPressed = stage.tiled;
    button.start.ariaDisabled = button.back.ariaDisabled = turn === 0;
    button.end.ariaDisabled = button.forward.ariaDisabled = turn === lastTurn();
    markMove(part.moves, turn);
  }
  return over;
}

// The actions that move through the game, each by way of `show(turn, animated)`.
function stepping(show) {
  part.moves?.addEventListener("click", (event) => {
    event.preventDefault();
    if (event.target.dataset.turn) show(Number(event.target.dataset.turn));
  });
  return {
    start: () => show(0),
    back: () => show(stage.turn - 1),
    forward: () => show(stage.turn + 1, stage.turn < lastTurn()),
    end: () => show(lastTurn()),
    mat: () => {
      stage.tiled = !stage.tiled;
      show(stage.turn);
    },
  };
}

function listenFor(actions, keys) {
  for (const [name, element] of Object.entries(button)) {
    element.addEventListener("click", () => element.ariaDisabled === "true" || actions[name]());
  }
  leaveKeysTo(root);
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const action = { ...STEP_KEYS, ...keys }[key.length === 1 ? key.toLowerCase() : key];
    const native = target.matches(`input, select, textarea${key === " " ? ", button, summary" : ""}`);
    if (!actions[action] || native || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (button[action]?.ariaDisabled !== "true") actions[action]();
  });
}
