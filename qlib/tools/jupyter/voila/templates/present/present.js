// STAGE says which part of which lecture this page is. In a lecture of several parts, the page sits in a
// frame of lecture/player.js.
const player = window.frameElement?.dataset.part ? parent.player : null;
const part = STAGE.part ?? 0;

function screensInOrder() {
  const sections = [...document.querySelectorAll(".screen:has(.cell)")];
  if (!STAGE.order) return sections;
  // An error ends the run, so its screen takes the place of those that never came.
  const error = sections.find((section) => section.matches(".failed"));
  const finished = sections.filter((section) => section !== error);
  const listed = STAGE.order.map((index) => finished[index] ?? error ?? finished.at(-1));
  return error && !listed.includes(error) ? [...listed, error] : listed;
}

const screens = screensInOrder();
const headings = screens.map((screen, i) => screen.querySelector("h1, h2, h3")?.firstChild.textContent ?? i + 1);
const outline = STAGE.outline ?? [{ title: document.title, screens: headings }];
let at = 0;

// A table's rows stay on one line each, if type up to 30% smaller allows it.
function fitTable(table) {
  table.style.fontSize = "";
  table.classList.add("unwrapped");
  const room = table.closest(".cell").clientWidth - 16;
  const share = Math.min(1, room / table.offsetWidth);
  table.classList.toggle("unwrapped", share >= 0.7);
  if (share >= 0.7) table.style.fontSize = `${share * parseFloat(getComputedStyle(table).fontSize)}px`;
}

// Fill the window. A crowded screen is drawn up to 30% smaller, and beyond that it scrolls.
function fit() {
  const screen = screens[at];
  const boxes = [screen, ...screen.querySelectorAll(".qlib-view")]; // a panel's words may run over its buttons
  const full = Math.min(innerWidth / 960, innerHeight / 540);
  for (let percent = 100; percent >= 70; percent -= 5) {
    screen.style.setProperty("--scale", (full * percent) / 100);
    screen.querySelectorAll(".jp-RenderedMarkdown table, .jp-RenderedText pre").forEach(fitTable);
    if (boxes.every((box) => box.scrollHeight <= box.clientHeight + 1)) break;
  }
}

// A reload comes back to this screen, and the Back button goes to the one before.
function remember(hash) {
  const { location, history } = player ? parent : window;
  const address = location.pathname + location.search + hash;
  if (!location.hash) history.replaceState(null, "", address);
  else if (location.hash !== hash) history.pushState(null, "", address);
}

function show(index) {
  at = Math.max(0, Math.min(index, screens.length - 1));
  for (const screen of screens) screen.classList.toggle("current", screen === screens[at]);
  document.activeElement.blur(); // or a slider that is now hidden would keep the arrows
  document.getElementById("place").textContent = `${at + 1} / ${screens.length}`;
  document.getElementById("next").textContent = at === screens.length - 1 ? whatFollows() : "";
  if (!player) remember(`#${at + 1}`);
  else if (player.shown(part)) remember(`#${part + 1}.${at + 1}`);
  fit();
}

function whatFollows() {
  const next = outline[part + 1];
  return next ? `Next: ${next.title}` : "The end";
}

function go(toPart, screen) {
  if (toPart === part) show(screen);
  else player?.go(toPart, screen);
}

function step(by) {
  if (player?.isWaiting()) return; // a press of the clicker must not cancel a jump
  if (by === 1 && at === screens.length - 1 && outline[part + 1]) go(part + 1, 0);
  else if (by === -1 && at === 0 && outline[part - 1]) go(part - 1, Infinity);
  else show(at + by);
}

// The right choice of a prediction on this screen, if the room has yet to see it.
function hiddenAnswer() {
  const rightChoice = (choices) => choices.querySelectorAll("input")[choices.className.match(/qlib-right-(\d+)/)?.[1] - 1];
  return [...screens[at].querySelectorAll(".qlib-choices")].map(rightChoice).find((choice) => choice && !choice.checked);
}

{% include "jump.js" %}

// For each key: its step, and the controls that keep the key for themselves while they have the focus.
const TYPING = "select, textarea, input:not([type=checkbox], [type=radio], [type=range])";
const ARROWS = "[role=slider], select, input:not([type=checkbox]), textarea";
const SPACE = "button, summary, select, input, textarea";
const KEYS = {
  PageDown: [1], PageUp: [-1], " ": [1, SPACE], Home: [-Infinity, ARROWS], End: [Infinity, ARROWS],
  ArrowRight: [1, ARROWS], ArrowDown: [1, ARROWS], ArrowLeft: [-1, ARROWS], ArrowUp: [-1, ARROWS],
};
const REVEALING_KEYS = ["PageDown", " "]; // the arrows go straight on, and leave a prediction open
const LIST_KEYS = ["l", "b", "."]; // a clicker's "blank screen" button sends one of the last two

function actionFor({ key, shiftKey, target }) {
  const keptBy = (controls) => controls && (target.closest(controls) || target.isContentEditable);
  if (LIST_KEYS.includes(key.toLowerCase()) && !keptBy(TYPING)) return list.open ? jumpToMarked : openList;
  const [by, keeps] = KEYS[key] ?? [];
  if (!by || keptBy(keeps)) return null;
  if (list.open) return () => moveMark(by, key);
  if (key === " " && shiftKey) return () => step(-1);
  const answer = REVEALING_KEYS.includes(key) && !player?.isWaiting() && hiddenAnswer();
  return answer ? () => answer.click() : () => step(by);
}

addEventListener("keydown", (event) => {
  const action = event.altKey || event.ctrlKey || event.metaKey ? null : actionFor(event);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation(); // caught on the way down, before a slider can take PageDown as a big move
  action();
}, true);

// No link may take the page away. One to a lesson of this lecture goes there, and the web gets a new tab.
const partAt = (link) => outline.findIndex(({ file }) => decodeURIComponent(link.pathname).endsWith(`/${file}`));
const isOurPage = (link) => link.origin === location.origin && /\.(ipynb|md)$/.test(link.pathname);
for (const link of document.querySelectorAll(".screen a[href]:not([href^='#'])")) {
  if (!isOurPage(link)) link.target = "_blank";
  else if (partAt(link) < 0) link.replaceWith(...link.childNodes);
}
addEventListener("click", (event) => {
  const link = event.target.closest(".screen a[href]:not([href^='#'])");
  if (!link || !isOurPage(link)) return;
  event.preventDefault();
  event.stopPropagation();
  if (partAt(link) >= 0) go(partAt(link), 0);
}, true);

// Voila asks for its kernel's end only at "beforeunload", which a frame that is removed never hears.
let ending = null;
function end() {
  const { baseUrl, kernelId } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  const body = new URLSearchParams({ _xsrf: document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "" });
  const request = { method: "POST", body, keepalive: true };
  ending ??= fetch(`${baseUrl}voila/api/shutdown/${kernelId}`, request).catch(() => "the server has gone");
  return ending;
}
addEventListener("beforeunload", (event) => event.stopImmediatePropagation());
addEventListener("pagehide", end);

const isDrawn = () => screens[at].offsetHeight
  && !document.querySelector("script[type='application/vnd.voila.cell-output+json']")
  && [...document.querySelectorAll(".jp-OutputArea-output")].every((output) => output.offsetHeight);

// An output that never appears must not hold up the lecture, so the wait has an end.
async function drawn() {
  for (let waited = 0; waited < 20_000 && !isDrawn(); waited += 100)
    await new Promise((done) => setTimeout(done, 100));
}

// Widgets and formulas arrive late, and answers unfold.
const watcher = new ResizeObserver(() => requestAnimationFrame(fit));
document.querySelectorAll(".cell").forEach((cell) => watcher.observe(cell));
addEventListener("resize", fit);
addEventListener("toggle", fit, true);

const address = new URL(location);
address.searchParams.delete("token"); // a cookie has taken its place, and the room can read the address
history.replaceState(null, "", address);

const followAddress = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
addEventListener("hashchange", followAddress);
followAddress();
window.stage = { show, end, ready: drawn() };
