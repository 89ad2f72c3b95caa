// What every page has: requests to the server, filters that apply at once, and parts that stay live.

"use strict";

const POLL_MS = 1000;
let livePause = POLL_MS; // the server asks for a longer one when it has many viewers
const ROOT = document.body.dataset.root;
const LIVE = { headers: { "X-Live": "1" } }; // for a request that may share its answer with other pages'
const GONE = "The server does not answer. Is arena serve still running?";

const made = (tag, className, textContent = "") => Object.assign(document.createElement(tag), { className, textContent });

function showTrouble(words) {
  const parts = words.split("`").map((text, at) => (at % 2 ? made("code", "", text) : text));
  Object.assign(document.getElementById("trouble"), { hidden: !words }).replaceChildren(...parts);
}

// The response, or null after the trouble has been shown, or handed to `options.refused`.
async function ask(url, query = {}, options = {}) {
  const address = new URL(url, location.href);
  for (const [name, value] of Object.entries(query)) address.searchParams.set(name, value);
  try {
    const response = await fetch(address, options);
    const text = await response.text();
    livePause = 1000 * response.headers.get("X-Live-Pause") || livePause;
    const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain"); // and no proxy's
    if (response.ok) showTrouble("");
    else if (response.status === 400 && options.refused) options.refused(text);
    else showTrouble(isOurs && text ? text[0].toUpperCase() + text.slice(1) : GONE);
    return response.ok ? text : null;
  } catch {
    if (!options.signal?.aborted) showTrouble(GONE);
    return null;
  }
}

const askJson = async (...request) => JSON.parse(await ask(...request));

// A hidden tab asks for nothing.
async function poll(refresh) {
  if (!document.hidden) await refresh();
  setTimeout(poll, livePause, refresh);
}

// Changes only what differs, so that scrolling, the focus and a click under way survive.
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  const alike = shown.nodeType === Node.ELEMENT_NODE && shown.nodeName === fresh.nodeName;
  if (!alike) return shown.replaceWith(fresh);
  for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes) shown.setAttribute(name, value);
  const [old, wanted] = [[...shown.childNodes], [...fresh.childNodes]];
  wanted.forEach((child, at) => (old[at] ? patch(old[at], child) : shown.append(child)));
  for (const child of old.slice(wanted.length)) child.remove();
}

function keepLive(parts) {
  let known = "";
  setTimeout(poll, POLL_MS, async () => {
    const text = await ask(location.href, {}, LIVE);
    if (!text || text === known) return;
    known = text;
    const page = new DOMParser().parseFromString(text, "text/html");
    for (const part of parts) patch(part, page.getElementById(part.id));
  });
}

// This browser's unfinished games, as titles by their addresses. Its storage may be turned off.
function openGames(change = () => {}) {
  try {
    const games = JSON.parse(localStorage.getItem(`mill-arena${ROOT}`)) ?? {};
    change(games);
    localStorage.setItem(`mill-arena${ROOT}`, JSON.stringify(games));
    return games;
  } catch {
    return {};
  }
}

function applyAtOnce(form) {
  const { bot, result } = form.elements;
  const needsBot = (value) => ["win", "loss"].includes(value) && !bot?.value;
  for (const option of result?.options ?? []) option.disabled = needsBot(option.value);
  form.addEventListener("change", () => {
    const chosen = [...new FormData(form)].filter(([, value]) => value && !needsBot(value));
    location.assign(location.pathname + (chosen.length ? `?${new URLSearchParams(chosen)}` : ""));
  });
  addEventListener("pageshow", () => form.reset()); // or Back would show the later choice
}

document.querySelectorAll("[data-filters]").forEach(applyAtOnce);
if (document.querySelector("[data-live]")) keepLive(document.querySelectorAll("[data-live]"));
if (document.querySelector("[data-missing]")) openGames((games) => delete games[location.pathname]);
document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-keeps-hash]");
  if (link) link.hash = location.hash;
  if (!target.closest("a") && getSelection().isCollapsed) target.closest(".games tr")?.querySelector("a")?.click();
});
