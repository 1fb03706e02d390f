"use strict";
// Pages: fetched from the live viewer or unpacked from a report, and kept fresh.

const LEAST_POLL_MS = 1500;
const main = document.getElementById("page");
const packed = document.getElementById("pages");
const reportPages = packed && unpack(packed.textContent);
let shownVersion = "";
let latestRequest = 0;

function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json().then((pages) => new Map(Object.entries(pages)));
}

function currentAddress() {
  const parts = location.hash.slice(1).split("&");
  const filters = parts.filter((part) => part.startsWith("where."));
  return {
    page: parts.filter((part) => !filters.includes(part)).join("&"),
    where: new URLSearchParams(filters.map((part) => part.slice("where.".length)).join("&")),
  };
}

/** A page's text and version, or null if it is still the version given. */
async function load(page, unless = "") {
  if (reportPages) {
    return { text: (await reportPages).get(page) ?? document.getElementById("missing").innerHTML };
  }
  const response = await fetch(`page?${page}`, { headers: { "If-None-Match": unless } });
  if (response.status === 304) return null;
  if (!response.ok) throw new Error(response.statusText);
  return { text: await response.text(), version: response.headers.get("ETag") };
}

async function refresh() {
  const hash = location.hash;
  const address = currentAddress();
  const isSame = hash === main.dataset.address;
  if (isSame && isInUse()) return;
  const request = ++latestRequest;
  let page;
  try {
    page = await load(address.page, isSame ? shownVersion : "");
    showConnection(true);
  } catch {
    showConnection(false);
    return;
  }
  if (request !== latestRequest) return;
  if (page && !(isSame && isInUse())) {
    main.dataset.address = hash;
    shownVersion = page.version;
    await present(page.text, address, isSame);
  }
  if (request === latestRequest) main.ariaBusy = null;
}

/** Whether a refresh would take away what the reader is typing or selecting. */
function isInUse() {
  const selection = getSelection();
  const isSelecting = !selection.isCollapsed && main.contains(selection.anchorNode);
  return isSelecting || main.querySelector("form:is(:popover-open, :not([popover]))") !== null;
}

async function present(html, address, isSame) {
  const all = (selector) => [...main.querySelectorAll(selector)];
  const focus = document.activeElement;
  const focusLink = main.contains(focus) && focus.getAttribute("href");
  const plots = new Map(all("figure").map((f) => [f.dataset.figure, f.querySelector(".plot")]));
  const opened = new Map(all("details[id]").map((details) => [details.id, details.open]));
  const scrolled = all(".scroll, pre").map((box) => [box.scrollLeft, box.scrollTop]);
  const [left, top] = isSame ? [scrollX, scrollY] : [0, 0];

  main.innerHTML = html; // the server has escaped it, and the security policy lets none of it run
  document.title = `${main.querySelector("h1").textContent} · qassay`;
  all("[data-table]").forEach((card) => showTable(card, address));
  if (isSame) {
    for (const card of all("figure")) {
      const old = plots.get(card.dataset.figure);
      if (old) card.querySelector(".plot").replaceWith(old);
      plots.delete(card.dataset.figure);
    }
    all("details[id]").forEach((details) => (details.open = opened.get(details.id) ?? details.open));
    all(".scroll, pre").forEach((box, index) => box.scrollTo(...(scrolled[index] ?? [0, 0])));
  }
  plots.forEach((plot) => window.Plotly?.purge(plot));
  const drawn = all("figure").map(showFigure);
  scrollTo(left, top);

  const sameLink = isSame && focusLink && all("a").find((a) => a.getAttribute("href") === focusLink);
  const again = (focus.id && document.getElementById(focus.id)) || sameLink || (!isSame && main);
  if (again) again.focus({ preventScroll: true });
  if (again && focus.type === "search") again.selectionStart = focus.selectionStart;
  await Promise.all(drawn);
}

function showConnection(isUp) {
  if (reportPages) return;
  const label = document.getElementById("connection");
  const text = isUp ? "Live" : "The viewer does not answer, so this page is no longer live.";
  if (label.textContent !== text) label.textContent = text;
  label.className = isUp ? "" : "bad";
}

async function follow() {
  main.ariaBusy = "true";
  await refresh();
}

async function keepFresh() {
  // Resting for longer after a slow reading leaves the machine to the work being watched.
  for (let cost = 0; ; ) {
    await pause(Math.max(LEAST_POLL_MS, 5 * cost));
    const began = performance.now();
    const isTurning = main.ariaBusy && !document.getElementById("connection").className;
    if (!document.hidden && !isTurning) await refresh();
    cost = Math.min(performance.now() - began, 4000);
  }
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  main.querySelectorAll("figure").forEach(showFigure);
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => setTheme(darkness.matches));
document.getElementById("theme").addEventListener("click", () => {
  setTheme(document.documentElement.dataset.theme !== "dark");
});
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select, textarea") || event.ctrlKey || event.metaKey) return;
  const target = { "[": "#previous", "]": "#next", "/": "input[type=search]" }[event.key];
  const control = target && main.querySelector(target);
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
});
addEventListener("hashchange", follow);
setTheme(darkness.matches);
if (!reportPages) setTimeout(loadPlotly, 300); // while the server reads a large folder
follow().then(() => {
  loadPlotly();
  if (!reportPages) keepFresh();
});
