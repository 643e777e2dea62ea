// All markup comes from the server's templates. This file only moves it into place.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// Replaces an element's content, and keeps the focus and the scroll positions of parts that have an id.
function refill(element, source) {
  const focused = document.activeElement.id;
  const scrolled = all("[id]", element).filter((each) => each.scrollTop || each.scrollLeft)
    .map((each) => [each.id, each.scrollLeft, each.scrollTop]);
  element.replaceChildren(...source.childNodes);
  for (const [id, left, top] of scrolled) document.getElementById(id)?.scrollTo(left, top);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// Live parts. A hidden tab gives up its stream, since a browser opens only six to one server.
let stream;
let drawnAt = Date.now();

function listen() {
  stream?.close();
  const board = one("#board[data-events]");
  if (!board || document.hidden) return;
  stream = new EventSource(board.dataset.events + (board.dataset.seen ? `?seen=${board.dataset.seen}` : ""));
  stream.onopen = () => (one("#offline").hidden = true);
  stream.onerror = () => (one("#offline").hidden = false);
  stream.addEventListener("board", ({ data }) => {
    const grid = one("#grid");
    const atEnd = grid && grid.scrollWidth - grid.scrollLeft - grid.clientWidth < 40;
    refill(board, parse(data).body);
    if (atEnd) one("#grid").scrollLeft = 1e6;
    drawnAt = Date.now();
  });
  stream.addEventListener("log", ({ data, lastEventId }) => {
    const log = one("#log");
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    log.append(...parse(data).body.children);
    if (atEnd) log.scrollTop = log.scrollHeight;
    board.dataset.seen = lastEventId;
  });
  stream.addEventListener("end", () => {
    stream.close();
    location.reload();
  });
}

document.addEventListener("visibilitychange", listen);
addEventListener("pagehide", () => stream?.close());
addEventListener("pageshow", listen);

setInterval(() => {
  if (stream?.readyState !== EventSource.OPEN) return;
  for (const clock of all("[data-seconds]")) {
    const seconds = Math.floor(Number(clock.dataset.seconds) + (Date.now() - drawnAt) / 1000);
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}, 500);

// Forms are sent from here, so that a refusal costs neither the text nor the chosen files.
// Otherwise a form stays busy until it is replaced: a second click must not pay for a second run.
function complain(form, text) {
  form.removeAttribute("aria-busy");
  const problem = Object.assign(document.createElement("p"), { className: "problem", textContent: text });
  problem.setAttribute("role", "alert");
  form.insertBefore(problem, one(":scope > .row", form));
  problem.scrollIntoView({ block: "nearest" });
}

let fading;
function announce(text) {
  one("#status").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => one("#status").replaceChildren(), 5000);
}

async function send(form, submitter) {
  const response = await fetch(form.action, { method: "POST", body: new FormData(form, submitter) });
  const page = parse(await response.text());
  if (!response.ok) return complain(form, (one("#problem", page) ?? page.body).textContent);
  if (!("inPlace" in form.dataset)) return location.href.split("#")[0] === response.url ? location.reload() : location.assign(response.url);
  const next = form.closest(".entry")?.nextElementSibling?.id;
  refill(one("main"), one("main", page));
  announce(form.dataset.inPlace + (form.matches(".dismissal") ? ` ${one(".verdict").textContent}` : ""));
  if (document.activeElement === document.body) document.getElementById(next || "report").focus({ preventScroll: true });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  one(".problem", form)?.remove();
  form.setAttribute("aria-busy", "true");
  await send(form, event.submitter).catch(() => complain(form, one("#offline").textContent));
});

addEventListener("pageshow", () => one("[aria-busy]")?.removeAttribute("aria-busy"));

// Searching as one types: the list's stream is reopened with the new query.
let typing;
one(".filters")?.addEventListener("input", ({ currentTarget: form }) => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", `?${query}`);
    one("#board").dataset.events = `events?${query}`;
    listen();
  }, 150);
});

// A finding and its line are selected together.
function select(card) {
  const line = document.getElementById(`L${card.dataset.line}`);
  for (const each of all(".current")) each.classList.remove("current");
  for (const each of [card, line]) each?.classList.add("current");
  return line;
}

function reveal(line) {
  const source = one("#source");
  if (!line || (line.offsetTop > source.scrollTop && line.offsetTop + line.offsetHeight < source.scrollTop + source.clientHeight)) return;
  source.scrollTop = line.offsetTop - source.clientHeight / 4;
}

document.addEventListener("focusin", ({ target }) => {
  const card = target.closest(".entry[id]");
  if (card && !card.matches(".current")) reveal(select(card));
});

document.addEventListener("click", ({ target }) => {
  const pinned = target.closest(".rail a") && one(`${target.closest("a").getAttribute("href")} .pin`);
  if (pinned) go(one(pinned.getAttribute("href")));
  const opener = target.closest("button[aria-controls]");
  if (!opener) return;
  const form = document.getElementById(opener.getAttribute("aria-controls"));
  form.hidden = !form.hidden;
  opener.setAttribute("aria-expanded", !form.hidden);
  if (!form.hidden) form.elements.reason.focus();
});

function go(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "start" });
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape" && target.closest(".dismissal")) {
    const opener = one("button[aria-controls]", target.closest(".actions"));
    opener.click();
    opener.focus();
  }
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.closest(".start")?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, textarea, select")) return;
  const items = all(".entry[id], .sessions a");
  const at = items.indexOf(target.closest(".entry[id], .sessions a") ?? one(".entry.current"));
  const step = (item) => (item?.matches("a") ? item.focus() : go(item));
  const action = {
    j: () => step(items[at + 1]),
    k: () => step(items[at - 1]),
    d: () => one(".entry.current button[aria-controls]")?.click(),
    n: () => one("#new").click(),
    "/": () => one("[type=search]")?.focus(),
  }[key];
  if (action) {
    event.preventDefault();
    action();
  }
});

one("#grid")?.scrollTo(1e6, 0);
if (one("#board[data-seen]")) one("#log").scrollTop = 1e9;
if (!location.hash) reveal(document.getElementById(`L${one(".entry[data-line]")?.dataset.line}`));
