// Tries moves from any turn of a game. The server plays them, and says what each next one is worth.

"use strict";

const original = JSON.parse(part.data.textContent);
const movesOf = (game) => game.moves.split(" ").filter(Boolean);
const played = movesOf(original.games[0]);
const VALUES_PAUSE_MS = 80; // a held key passes through turns without asking about each
let request = new AbortController();
let timer = null;

const setup = new Setup();
const input = new MoveInput({ onMove: play, redraw: () => draw(stage.turn) });

// A line as the server takes it: so many turns of the game, and then other moves.
function branchOf(moves) {
  const differs = moves.findIndex((move, at) => move !== played[at]);
  const turn = differs < 0 ? moves.length : differs;
  return { turn, line: moves.slice(turn).join(" ") };
}

const branchHere = () => branchOf(movesOf(stage.game).slice(0, stage.turn));

function askAnew(what, branch, options = {}) {
  request.abort();
  request = new AbortController();
  return askJson(`${location.pathname}/${what}${location.search}`, branch, { signal: request.signal, ...options });
}

function draw(turn, animated) {
  if (setup.isOpen) return setup.draw();
  const over = drawTurn(turn, animated);
  const frame = stage.frames[stage.turn];
  input.draw();
  if (!over || input.prompt) part.prompt.textContent = `${SIDES[frame.next]} to move. ${input.prompt}`;
  part.position.textContent = positionText(stage.board, frame);
  part.copied.textContent = "";
  const query = new URLSearchParams({ variant: stage.board.name, position: part.position.textContent });
  Object.assign(part.against, { hidden: over, href: `${ROOT}/play?${query}` });
}

function show(turn, animated) {
  request.abort();
  input.offer([]);
  draw(turn, animated);
  if (setup.isOpen) return clearTimeout(timer);
  const { turn: left, line } = branchOf(movesOf(stage.game));
  [...part.moves.children].forEach((link, at) => link.classList.toggle("stage-tried", played.length > 0 && at >= left));
  if (button.game) button.game.ariaDisabled = !line;
  if (part.replay) part.replay.hash = hashFor({ turn: branchHere().turn });
  address.write(hashFor(branchHere()));
  part.values.inert = true;
  clearTimeout(timer);
  timer = setTimeout(showValues, VALUES_PAUSE_MS);
}

async function showValues() {
  const values = await askAnew("moves", branchHere());
  if (!values) return;
  const exact = values.filter((value) => value.exact).length;
  const side = SIDES[stage.frames[stage.turn].next];
  const estimated = `Estimated by the search: ${side}'s expected score, or a forced end in so many turns.`;
  const bases = [`Exact values for ${side}. A number counts the turns to the end.`, estimated + (exact ? " Bold ones are exact." : "")];
  part.basis.textContent = values.length ? bases[Number(exact < values.length)] : "";
  const next = branchHere().line ? null : played[stage.turn];
  part.values.replaceChildren(...values.map((value) => valueRow(value, value.move === next)));
  Object.assign(part.values, { inert: false, scrollTop: 0 });
  input.offer(values.map(({ move, value, score }) =>
    ({ text: move, kind: value ?? "estimate", label: value ? value[0].toUpperCase() : `${Math.round(100 * score)}` })));
  draw(stage.turn);
}

function valueRow({ move, score, value, words, exact }, wasPlayed) {
  const row = Object.assign(made("button", `stage-${value ?? "estimate"}`), { type: "button", onclick: () => play(move) });
  row.dataset.move = move;
  row.style.setProperty("--score", score);
  row.append(made("code", "", move), made("small", "", wasPlayed ? "played" : ""), made("i", ""), made(exact ? "b" : "span", "", words));
  return row;
}

async function showBranch(branch, animated) {
  clearTimeout(timer);
  part.remark.textContent = part.remark.dataset.usual;
  const refused = (cause) => (part.remark.textContent = `The moves "${branch.line}" were left out. ${capital(cause)}`);
  const data = branch.line ? await askAnew("line", branch, { refused }) : original;
  if (data) {
    setGame(data);
    show(branch.line ? lastTurn() : branch.turn, animated);
  } else if (!request.signal.aborted) {
    show(branch.turn);
  }
}

function play(move) {
  const moves = movesOf(stage.game);
  if (moves[stage.turn] === move) show(stage.turn + 1, true);
  else showBranch(branchOf([...moves.slice(0, stage.turn), move]), true);
}

function followAddress() {
  address.arrived();
  if (setup.isOpen) setup.open(null);
  const asked = hashOf();
  stage.tiled = asked.get("mat") === "1";
  showBranch({ turn: Math.max(0, parseInt(asked.get("turn"), 10) || 0), line: asked.get("line") ?? "" });
}

function toggleSetup() {
  part.remark.textContent = part.remark.dataset.usual;
  setup.open(setup.isOpen ? null : stage.frames[stage.turn]);
  show(stage.turn);
}

async function copy(text, words) {
  part.copied.textContent = (await copyText(text, part.copied)) ? words : "";
}

listenFor({
  ...stepping(show),
  game: () => showBranch({ turn: branchOf(movesOf(stage.game)).turn, line: "" }),
  position: () => copy(part.position.textContent, "Position copied."),
  link: () => copy(new URL(hashFor(branchHere()), location.href).href, "Link copied."),
  ...(part.setup && { setup: toggleSetup }),
}, { g: "game", s: "setup" });
addEventListener("hashchange", followAddress);
setGame(original);
followAddress();
