// What every page with a board shares: its named parts, the players' rows, the moves and the play button.

const PLAY_ICONS = ["M8 4.5v15L20 12z", "M6 5h4v14H6zM14 5h4v14h-4z"];

function partsOf(root) {
  const named = (key) =>
    Object.fromEntries([...root.querySelectorAll(`[data-${key}]`)].map((at) => [at.dataset[key], at]));
  return { part: named("part"), button: named("action") };
}

function drawPlayers(part, { players, result }, frame, over) {
  COLORS.forEach((side, color) => {
    const [name, tag, stack, count] = ["name", "tag", "stack", "count"].map((kind) => part[side].querySelector(`.mv-${kind}`));
    const hand = frame.hands[color];
    name.textContent = name.title = players[color];
    tag.textContent = over ? "won" : "to move";
    tag.hidden = over ? result !== WINS[color] : frame.next !== color;
    count.textContent = `${hand} in hand`;
    stack.replaceChildren(...Array.from({ length: Math.min(hand, 12) }, () =>
      Object.assign(document.createElement("span"), { className: `mv-disc mv-${side}` })));
  });
}

function moveLink({ move, mover, mark, closed, opening }, turn, href) {
  const link = Object.assign(document.createElement("a"), { href, tabIndex: -1 });
  link.textContent = move.text + (mark?.sign ?? "");
  link.dataset.turn = turn;
  link.style.gridColumn = mover + 1;
  if (mark) link.classList.add("mv-warning", `mv-${mark.kind}`);
  link.classList.toggle("mv-closes", closed.length > 0);
  link.classList.toggle("mv-opening", opening);
  return link;
}

function listMoves(list, frames, linkTo) {
  list.replaceChildren(...frames.slice(1).map((frame, index) => moveLink(frame, index + 1, linkTo(index + 1))));
}

// The list is one stop for Tab, and it scrolls without moving the page.
function markMove(list, turn) {
  const link = list.children[Math.max(0, turn - 1)];
  const focused = list.contains(document.activeElement);
  for (const earlier of list.querySelectorAll("[tabindex='0']")) {
    earlier.tabIndex = -1;
    earlier.removeAttribute("aria-current");
  }
  if (!link) return;
  link.tabIndex = 0;
  if (turn) link.setAttribute("aria-current", "step");
  if (focused) link.focus({ preventScroll: true });
  const [top, row] = [link.offsetTop, link.offsetHeight];
  list.scrollTop = Math.min(top - row, Math.max(list.scrollTop, top + 2 * row - list.clientHeight));
}

function drawPlaying(button, playing) {
  button.ariaPressed = playing;
  button.querySelector("path").setAttribute("d", PLAY_ICONS[Number(playing)]);
}

// A button or a list that was used with the pointer gives up the focus, or it would take the next key.
function leaveKeysTo(root) {
  let pointed = false;
  const release = () => pointed && root.focus({ preventScroll: true });
  root.addEventListener("pointerdown", () => (pointed = true));
  root.addEventListener("keydown", () => (pointed = false));
  root.addEventListener("change", ({ target }) => target.matches("textarea, [type=number]") || release());
  root.addEventListener("click", ({ target }) => target.closest("button") && release());
}
