// Plays one game after another. From the first game, the score counts only those already shown.

"use strict";

const END_PAUSE = 4; // times a turn's
const PAGE_MS = 6000;
const newest = document.querySelector("[data-order]").value === "newest";
const order = "logged" in root.dataset ? { logged: 1 } : {};
const base = location.pathname;
const show = { playing: true, timer: null, loads: 0, scores: 0, number: 0, last: false };

function later(action, milliseconds) {
  clearTimeout(show.timer);
  if (show.playing) show.timer = setTimeout(action, milliseconds);
}

async function showScore() {
  const asked = ++show.scores;
  const first = show.number - (stage.game && stage.turn === lastTurn() ? 0 : 1);
  const text = await ask(`${base}/score${location.search}`, newest ? {} : { first: Math.max(0, first), ...order }, LIVE);
  if (text === null || asked !== show.scores) return;
  const fresh = Object.assign(part.score.cloneNode(), { innerHTML: text });
  for (const row of fresh.querySelectorAll("[data-bot]")) {
    row.classList.toggle("watch-playing", Boolean(stage.game?.players.includes(row.dataset.bot)));
  }
  patch(part.score, fresh);
}

// Rows that do not fit come by a screenful at a time. Those of the two who are playing stay in view.
function turnPage() {
  const rows = part.score.querySelector(".watch-rows");
  if (!rows || !show.playing) return;
  const atEnd = rows.scrollTop + rows.clientHeight >= rows.scrollHeight - 2;
  rows.scrollTo({ top: atEnd ? 0 : rows.scrollTop + 0.7 * rows.clientHeight, behavior: "smooth" });
}

function showTurn(turn, animated) {
  if (!stage.game) return;
  const wasOver = stage.turn === lastTurn();
  drawTurn(turn, animated);
  const over = stage.turn === lastTurn();
  part.status.classList.toggle("watch-over", over);
  if (over) part.prompt.textContent = withNames(stage.game.ending);
  if (over !== wasOver && !newest) showScore();
  address.write(hashFor({ game: newest ? "" : stage.game.id }));
  const pace = Number(part.speed.value);
  if (over) later(() => load(1), END_PAUSE * Math.max(pace, 600));
  else later(() => showTurn(stage.turn + 1, true), pace);
}

const withNames = (ending) => ending.replace(/^(White|Black)/, (side) => stage.game.players[SIDES.indexOf(side)]);

// Goes to the next game, or waits for one while the tournament runs.
async function load(step, game = stage.game?.id ?? "") {
  clearTimeout(show.timer);
  const asked = ++show.loads;
  const news = await askJson(`${base}/game${location.search}`, newest ? { newest: 1 } : { game, step, ...order });
  if (asked !== show.loads) return;
  const next = news?.data?.games[0];
  if (!next || (newest && next.id === stage.game?.id)) {
    const waiting = news?.stopped ? "The run has stopped. This goes on when it is resumed." : "Waiting for the next game…";
    if (news) part.said.textContent = news.more ? waiting : news.games ? "That was the last game." : "There is no such game.";
    if (!news || news.more) later(() => load(step, game), POLL_MS);
    else setPlaying(false);
    show.last = Boolean(news && !news.more);
    return;
  }
  setGame(news.data);
  Object.assign(show, { number: news.number, last: false });
  const count = `Game ${news.number.toLocaleString("en")} of ${news.games.toLocaleString("en")}${news.more ? " so far" : ""}`;
  part.about.textContent = `${newest ? `Game ${next.id}` : count} · ${stage.board.title}`;
  showTurn(0);
  showScore();
}

function setPlaying(playing) {
  show.playing = playing;
  clearTimeout(show.timer);
  drawPlaying(button.play, playing);
}

function playOrPause() {
  setPlaying(!show.playing);
  if (!show.playing) return;
  if (!stage.game || (show.last && stage.turn === lastTurn())) load(0, "");
  else if (stage.turn === lastTurn()) load(1);
  else showTurn(stage.turn + 1, true);
}

function followAddress() {
  address.arrived();
  load(0, hashOf().get("game") ?? "");
}

button.previous.hidden = newest;
button.screen.hidden = !document.fullscreenEnabled;
listenFor({
  ...stepping(showTurn),
  play: playOrPause,
  previous: () => load(-1),
  next: () => load(1),
  screen: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
}, { " ": "play", p: "previous", n: "next", f: "screen" });
addEventListener("hashchange", followAddress);
setPlaying(true);
followAddress();
setInterval(turnPage, PAGE_MS);
if (newest) poll(showScore);
