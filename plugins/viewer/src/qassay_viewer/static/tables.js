"use strict";
// Tables: sorted, filtered and paged here, with every cell written as text.

const ROWS_PER_PAGE = 100;
const tableViews = new Map(); // by address and table, so that a refresh keeps the reader's place
const MONEY = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const collator = new Intl.Collator("en", { numeric: true });

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shownNumber(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size < 1e-3 && size > 0)) return value.toExponential(2);
  if (Number.isInteger(value) || size >= 1e4) return Math.round(value).toLocaleString("en");
  return String(Number(value.toPrecision(5)));
}

function tableCell(value, style, link, tones) {
  const text = typeof value === "number" ? shownNumber(value) : (value ?? "");
  if (style === "name") {
    return element("th", { scope: "row" }, element("a", { href: link }, text || "unnamed"));
  }
  if (style === "state") {
    const state = element("span", { className: `state ${tones[value]}` }, text.replaceAll("_", " "));
    return element("td", {}, state);
  }
  if (style === "dollars") {
    return element("td", { className: "number" }, value === null ? "" : MONEY.format(value));
  }
  return element("td", { className: style }, text);
}

function compareCells(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null); // blanks last, either way
  return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
}

function showTable(card, address) {
  const { name, columns, rows, tones } = JSON.parse(card.querySelector("script").textContent);
  const key = `${location.hash} ${name}`;
  const view = tableViews.get(key) ?? { words: "", sort: 0, direction: 1, page: 0 };
  tableViews.set(key, view);
  // A row starts with its link, so a column's place is one more than its index.
  const all = columns.map(([label, style], index) => ({ label, style, place: index + 1 }));
  const narrowing = all.filter(({ label }) => address.where.has(label));
  const chosen = rows.filter((row) =>
    narrowing.every(({ label, place }) => String(row[place]) === address.where.get(label)),
  );
  const isUsed = (place) => !chosen.length || chosen.some((row) => (row[place] ?? "") !== "");
  const shown = all.filter(({ style, place }) => style !== "hidden" && isUsed(place));

  const title = card.querySelector(".card-title");
  if (narrowing.length) {
    const terms = narrowing.map(({ label }) => `${label}: ${address.where.get(label)}`);
    const properties = { className: "button", href: `#${address.page}`, title: "Show all" };
    title.append(element("a", properties, `${terms.join(", ")} ✕`));
  }
  if (rows.length > 10) {
    const filter = element("input", { type: "search", id: `filter-${name}`, value: view.words });
    filter.placeholder = filter.ariaLabel = `Filter ${name}`;
    filter.addEventListener("input", () => change({ words: filter.value, page: 0 }));
    title.append(filter);
  }

  const headers = shown.map(({ label, style, place }) => {
    const button = element("button", { type: "button", id: `sort-${name}-${place}` });
    button.append(label.replaceAll("_", " ").trim());
    const isNumber = style === "number" || style === "dollars";
    button.addEventListener("click", () => {
      const first = isNumber ? -1 : 1;
      change({ sort: place, direction: view.sort === place ? -view.direction : first, page: 0 });
    });
    return element("th", { scope: "col", className: isNumber ? "number" : "" }, button);
  });
  const body = element("tbody");
  const head = element("thead", {}, element("tr", {}, ...headers));
  const count = element("span", { role: "status" });
  const [back, onward] = [-1, 1].map((step) => {
    const label = step < 0 ? "Previous" : "Next";
    const button = element("button", { type: "button", id: `${label}-${name}` }, label);
    button.addEventListener("click", () => change({ page: view.page + step }));
    return button;
  });
  const pager = element("div", { className: "pager" }, count, back, onward);
  card.append(element("div", { className: "scroll" }, element("table", {}, head, body)), pager);

  function change(changes) {
    Object.assign(view, changes);
    const plain = (text) => text.toLowerCase().replaceAll("_", " ");
    const words = plain(view.words).split(" ").filter(Boolean);
    const matching = chosen.filter((row) => {
      const text = words.length ? plain(shown.map(({ place }) => row[place]).join(" ")) : "";
      return words.every((word) => text.includes(word));
    });
    if (view.sort) matching.sort((a, b) => compareCells(a[view.sort], b[view.sort], view.direction));
    const lastPage = Math.max(0, Math.ceil(matching.length / ROWS_PER_PAGE) - 1);
    view.page = Math.min(view.page, lastPage);
    const start = view.page * ROWS_PER_PAGE;
    const page = matching.slice(start, start + ROWS_PER_PAGE);
    const cells = (row) => shown.map((each) => tableCell(row[each.place], each.style, row[0], tones));
    body.replaceChildren(...page.map((row) => element("tr", {}, ...cells(row))));
    const order = view.direction > 0 ? "ascending" : "descending";
    headers.forEach((header, n) => (header.ariaSort = shown[n].place === view.sort ? order : null));
    const range = lastPage ? `${shownNumber(start + 1)} to ${shownNumber(start + page.length)} of ` : "";
    const among = matching.length < rows.length ? `, among ${shownNumber(rows.length)}` : "";
    count.textContent = lastPage || among ? `${range}${shownNumber(matching.length)}${among}` : "";
    back.hidden = onward.hidden = !lastPage;
    back.disabled = view.page === 0;
    onward.disabled = view.page === lastPage;
  }
  change({});
}
