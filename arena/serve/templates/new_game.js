// The form that starts a game.

"use strict";

const MOST_LISTED = 8;
const form = document.getElementById("new-game");
const starter = form.querySelector("button");

function offerOpponents() {
  const { bot, variant } = form.elements;
  for (const option of bot.querySelectorAll("[data-variants]")) {
    option.disabled = !JSON.parse(option.dataset.variants).includes(variant.value);
    if (option.disabled && option.selected) bot.selectedIndex -= 1;
  }
}

function listOpenGames() {
  const items = Object.entries(openGames()).reverse().slice(0, MOST_LISTED).map(([href, title]) => {
    const item = made("li", "");
    item.append(Object.assign(made("a", "", title), { href }));
    return item;
  });
  const section = Object.assign(document.getElementById("open-games"), { hidden: !items.length });
  section.querySelector("ul").replaceChildren(...items);
}

form.addEventListener("change", offerOpponents);
addEventListener("pageshow", offerOpponents);
addEventListener("pageshow", listOpenGames);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  starter.disabled = true;
  const started = await askJson(`${ROOT}/play`, Object.fromEntries(new FormData(form)), { method: "POST" });
  starter.disabled = false;
  if (started) location.assign(started.url);
});
