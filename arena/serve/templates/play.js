// A game against a bot. The server has the game; this page shows it and sends the person's turns.

"use strict";

const REPLY_PAUSE_MS = 350; // so that a quick bot's turn is seen apart from the person's
const RETRY_MS = 2000;
let state = null;
let busy = false;
let waiting = null; // what the person asked for while the server was busy
let timer = null;

const input = new MoveInput({ onMove: (move) => send("move", { move }), redraw: () => draw(stage.turn) });
const botsTurn = () => !state.over && stage.frames[lastTurn()].next !== state.person;

function draw(turn, animated) {
  const over = drawTurn(turn, animated);
  input.draw();
  if (stage.turn < lastTurn()) part.prompt.textContent = "An earlier position. End goes back to the game.";
  else if (!over) part.prompt.textContent = botsTurn() ? `The bot is thinking…${waiting ? ` Your ${waiting[0] === "undo" ? "undo" : "resignation"} comes next.` : ""}` : `Your turn. ${input.prompt}`;
  address.write(hashFor({}));
}

function show(turn, animated) {
  input.offer(turn >= lastTurn() && !busy ? state.legal.map((text) => ({ text })) : []);
  draw(turn, animated);
}

function accept(news) {
  const before = lastTurn();
  state = news;
  setGame(state.data);
  button.undo.ariaDisabled = !state.undo;
  button.resign.hidden = state.over;
  button.resign.textContent = "Resign";
  Object.assign(part.replay, { hidden: !state.over, href: state.replay });
  openGames((games) => {
    delete games[location.pathname];
    if (!state.over) games[location.pathname] = `${stage.game.players.join(" – ")}, ${stage.board.title}, turn ${lastTurn() + 1}`;
  });
  show(lastTurn(), lastTurn() === before + 1);
  if (botsTurn()) timer = setTimeout(send, REPLY_PAUSE_MS, "reply");
}

async function send(action, query = {}) {
  if (busy) {
    if (!["look", "reply"].includes(action)) waiting = [action, query];
    return draw(stage.turn);
  }
  clearTimeout(timer);
  busy = true;
  const news = await askJson(`${location.pathname}/${action}`, { ...query, turn: lastTurn() }, { method: "POST" });
  busy = false;
  const next = waiting;
  waiting = null;
  if (news && JSON.stringify(news) !== JSON.stringify(state)) accept(news);
  else {
    if (action !== "look") show(stage.turn);
    if (botsTurn()) timer = setTimeout(send, news ? 0 : RETRY_MS, "reply");
  }
  if (next) send(...next);
}

function resign() {
  if (button.resign.textContent !== "Resign") return send("resign");
  button.resign.textContent = "Really resign?";
}

listenFor({ ...stepping(show), undo: () => send("undo"), resign }, { u: "undo" });
// The game may have gone on in another tab, or before the browser brought this page back.
addEventListener("pageshow", ({ persisted }) => persisted && send("look"));
document.addEventListener("visibilitychange", () => document.hidden || send("look"));
accept(JSON.parse(part.data.textContent));
