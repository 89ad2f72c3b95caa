// Shows a game and a turn. The address holds them, with the filters and the mat.

const root = document.getElementById("mill-viewer");
const { part, button } = partsOf(root);
const filters = [...root.querySelectorAll("[data-filter]")];
const data = JSON.parse(part.data.textContent);
const choices = filterChoices(data);
const address = new Address();
const alone = "alone" in root.dataset;
const ELSEWHERE = "To see any game, use “arena serve”, or “arena games” and “arena replay”.";
const LISTED = 200;

const view = { matching: [], listed: -1, game: null, frames: [], turn: 0, tiled: false, timer: null, pointAt: null };
const boardOf = (game) => data.boards[game.board];
const lastTurn = () => view.frames.length - 1;
const chosenFilters = () => Object.fromEntries(filters.map((at) => [at.dataset.filter, at.value]));

function linkTo(turn) {
  const shown = view.game ? { game: view.game.key, turn } : {};
  const kept = new URLSearchParams(Object.entries({ ...shown, ...chosenFilters() }).filter(([, value]) => value !== ""));
  if (view.tiled !== Boolean(data.mat)) kept.set("mat", Number(view.tiled));
  return `#${kept}`;
}

function showNothing(message, game = null) {
  Object.assign(view, { game, frames: [], turn: 0 });
  part.game.hidden = true;
  part.empty.hidden = false;
  part.empty.textContent = message;
  part.games.value = game?.key;
}

function describeGame(game) {
  const source = choices.source.length > 1 && game.event;
  const variant = choices.variant.length > 1 && boardOf(game).name;
  return [source, `${game.id}. ${game.players.join(" – ")}`, RESULTS[game.result], variant, game.caption]
    .filter(Boolean).join(" · ");
}

function applyFilters() {
  const result = filters.find((select) => select.dataset.filter === "result");
  for (const option of result.options) {
    option.disabled = !chosenFilters().bot && ["win", "loss"].includes(option.value);
    if (option.disabled && option.selected) result.value = "";
  }
  const wanted = chosenFilters();
  const used = Object.values(wanted).filter(Boolean).length;
  view.matching = data.games.filter((game) => matches(game, boardOf(game), wanted));
  view.listed = -1;
  part.matching.textContent = `${view.matching.length} of ${data.games.length} on this page`;
  button.filters.textContent = used ? `Filter (${used})` : "Filter";
  for (const select of filters) select.parentNode.hidden = !select.value && choices[select.dataset.filter].length < 2;
}

// A browser lays out a long list slowly, so it holds only the games around this one.
function listGames(at) {
  const first = Math.max(0, Math.floor(at / LISTED - 1) * LISTED);
  if (first === view.listed) return;
  view.listed = first;
  const near = view.matching.slice(first, first + 3 * LISTED);
  part.games.replaceChildren(...near.map((game) => new Option(describeGame(game), game.key)));
  const jump = (text, to) => (view.matching[to] ? [new Option(text, view.matching[to].key)] : []);
  part.games.prepend(...jump("Earlier games…", first - 1));
  part.games.append(...jump("Later games…", first + near.length));
}

function showGame(game, turn = 0) {
  stop();
  const at = view.matching.indexOf(game);
  listGames(at);
  button.previous.ariaDisabled = at <= 0;
  button.next.ariaDisabled = at === view.matching.length - 1;
  if (!game) return showNothing(`This page holds no such game. ${ELSEWHERE}`);
  if (game.bare) return showNothing(game.bare, game);
  const board = boardOf(game);
  Object.assign(view, { game, frames: unpack(game, board, data.phrases) });
  part.game.hidden = false;
  part.empty.hidden = true;
  part.games.value = game.key;
  part.title.textContent = `Game ${game.id}`;
  part.about.textContent = [board.title, RESULTS[game.result], game.event, game.caption].filter(Boolean).join(" · ");
  part.slider.max = lastTurn();
  button.mat.hidden = !board.tiles.length;
  listMoves(part.moves, view.frames, linkTo);
  part.graphs.replaceChildren(...(game.graphs ?? []).map(({ title }) => new Option(title)));
  part.graphs.disabled = part.graphs.length < 2;
  showLegend();
  showGraph();
  showTurn(turn);
}

function showLegend() {
  const kinds = new Set(view.frames.map(({ mark }) => mark?.kind).filter(Boolean));
  const shown = new Set(kinds);
  if (view.frames.some(({ memory }) => memory.marked.length)) shown.add("marked");
  if (view.frames.some(({ memory }) => memory.spent.flat().length)) shown.add("spent");
  for (const entry of root.querySelectorAll("[data-kinds]")) {
    entry.hidden = !entry.dataset.kinds.split(" ").some((kind) => shown.has(kind));
  }
  button.blunder.hidden = !kinds.size;
  button.blunder.textContent = kinds.has("swing") ? "Next mistake" : "Next blunder";
}

const chosenGraph = () => view.game.graphs?.[part.graphs.selectedIndex];

function showGraph() {
  const graph = chosenGraph();
  part.caption.hidden = !graph;
  part.graph.toggleAttribute("hidden", !graph);
  part.graph.setAttribute("aria-label", `Graph: ${graph?.title}`);
  view.pointAt = graph && drawGraph(part.graph, graph.values, view.frames);
}

function showTurn(wanted, animated = false) {
  const turn = (view.turn = Math.max(0, Math.min(lastTurn(), wanted)));
  const { game } = view;
  const [frame, board, over] = [view.frames[turn], boardOf(game), turn === lastTurn()];
  drawFrame(part.board, board, frame, { tiled: view.tiled, animated });
  drawPlayers(part, game, frame, over);
  part.turn.textContent = `Turn ${turn} of ${lastTurn()}`;
  part.said.textContent = frame.said;
  part.blunder.textContent = frame.mark ? `${frame.mark.sign} ${frame.mark.words}` : "";
  part.remark.textContent = turn <= (game.opening ?? 0) ? game.remark ?? "" : "";
  part.notes.textContent = game.notes?.[turn] ?? "";
  part.printed.textContent = [turn, ...(over ? [turn + 1] : [])].map((at) => data.printed?.[at]).filter(Boolean).join("\n");
  part.ending.textContent = over ? game.ending : "";
  part.comment.textContent = over ? game.comment ?? "" : "";
  part.position.textContent = positionText(board, frame);
  part.copied.textContent = "";
  part.slider.value = turn;
  part.link.href = linkTo(turn);
  if (data.explore) Object.assign(part.explore, { hidden: false, href: `${data.explore}#turn=${frame.mark ? turn - 1 : turn}&mat=${Number(view.tiled)}` });
  if (view.pointAt) {
    view.pointAt(turn);
    part.reading.textContent = readGraph(chosenGraph(), turn);
  }
  button.mat.ariaPressed = view.tiled;
  button.start.ariaDisabled = button.back.ariaDisabled = turn === 0;
  button.end.ariaDisabled = button.forward.ariaDisabled = over;
  markMove(part.moves, turn);
}

function stop() {
  clearTimeout(view.timer);
  view.timer = null;
  drawPlaying(button.play, false);
  part.status.ariaLive = "polite";
}

function playOn() {
  showTurn(view.turn === lastTurn() ? 0 : view.turn + 1, true);
  address.write(linkTo(view.turn));
  if (view.turn === lastTurn()) return stop();
  view.timer = setTimeout(playOn, Number(part.speed.value));
  drawPlaying(button.play, true);
  part.status.ariaLive = "off";
}

function goTo(turn) {
  stop();
  showTurn(turn, turn === view.turn + 1 && turn <= lastTurn());
}

// Shows what an address asks for. What it leaves out is as when the page was first opened.
function showAddress(hash) {
  const asked = new URLSearchParams(hash.slice(1));
  for (const select of filters) {
    const offered = choices[select.dataset.filter];
    const value = meant(offered, asked.get(select.dataset.filter) ?? "");
    const unknown = value && !offered.some((choice) => choice.value === value) ? [{ value, title: value }] : [];
    select.replaceChildren(new Option("any", ""), ...[...offered, ...unknown].map((at) => new Option(at.title, at.value)));
    select.value = value;
  }
  view.tiled = asked.has("mat") ? asked.get("mat") === "1" : Boolean(data.mat);
  applyFilters();
  const game = view.matching.find(({ key }) => !asked.has("game") || key === asked.get("game"));
  showGame(game, parseInt(asked.get("turn"), 10) || 0);
}

// An address such as #ratings is the page's own. Its entry in the history remembers the view, for Back.
function followAddress(first) {
  address.arrived();
  const asked = new URLSearchParams(location.hash.slice(1));
  if (["game", "turn", "mat", ...Object.keys(choices)].some((key) => asked.get(key))) {
    showAddress(location.hash);
    if (view.game) address.write(linkTo(view.turn));
    root.focus({ preventScroll: true });
    if (!alone) root.scrollIntoView();
  } else if (history.state?.view || first || !location.hash) {
    showAddress(history.state?.view ?? "#");
    history.replaceState({ view: linkTo(view.turn) }, "");
  } else if (document.getElementById(location.hash.slice(1))?.contains(root)) {
    address.write(linkTo(view.turn));
  } else {
    stop();
    history.replaceState({ view: linkTo(view.turn) }, "");
  }
}
