"use strict";
// Actions: each asks the server to start a command, and then shows what becomes of it.

const ERRAND_POLL_MS = 500;
const ERRAND_TONES = { running: "busy", done: "good", failed: "bad" };
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

function errandCard() {
  const title = element("h2");
  const state = element("span");
  const close = element("button", { type: "button", className: "quiet", ariaLabel: "Dismiss" }, "✕");
  const output = element("pre", { className: "data", tabIndex: 0 });
  const details = element("details", {}, element("summary", {}, "Command and output"), output);
  const heading = element("div", { className: "card-title" }, title, state, close);
  const card = element("div", { className: "card" }, heading, details);
  close.addEventListener("click", () => card.remove());
  const tray = document.getElementById("errands");
  tray.querySelectorAll(".card:not([data-state=running])").forEach((old) => old.remove());
  tray.append(card);
  return (news) => {
    const text = [news.command && `$ ${news.command}`, news.output].filter(Boolean).join("\n");
    if (output.textContent !== text) output.textContent = text;
    if (card.dataset.state === news.state) return;
    title.textContent = news.title;
    state.textContent = card.dataset.state = news.state;
    state.className = `state ${ERRAND_TONES[news.state]}`;
    details.open ||= news.state === "failed";
  };
}

async function ask(route, options) {
  const reply = await (await fetch(route, options)).json();
  if (reply.error) throw new Error(reply.error);
  return reply;
}

async function act(control) {
  const isForm = control instanceof HTMLFormElement;
  const origin = location.hash;
  const wish = {
    action: control.dataset.action,
    id: control.dataset.id,
    at: new URLSearchParams(currentAddress().page).get("at") ?? "",
    fields: isForm ? Object.fromEntries(new FormData(control)) : {},
  };
  const button = isForm ? control.querySelector(".submit button") : control;
  const show = errandCard();
  let news = { title: button.textContent, state: "running" };
  button.disabled = true;
  try {
    const { id } = await ask("actions", { method: "POST", body: JSON.stringify(wish) });
    if (control.popover) control.hidePopover();
    let hasTurned = false;
    while (news.state === "running") {
      news = await ask(`actions/${id}`);
      show(news);
      if (news.link && !hasTurned && location.hash === origin) location.hash = news.link;
      hasTurned ||= Boolean(news.link);
      if (news.state === "running") await pause(ERRAND_POLL_MS);
    }
  } catch (error) {
    const isLost = error instanceof TypeError || error instanceof SyntaxError;
    const lost = "The viewer does not answer. A command that had started goes on.";
    show({ ...news, state: "failed", output: isLost ? lost : error.message });
  }
  button.disabled = false;
  await refresh();
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  act(event.target);
});

document.addEventListener("click", async ({ target }) => {
  if (target.matches("button[data-action]")) {
    act(target);
  } else if (target.matches("[data-save]")) {
    saveFigure(target.closest("figure"));
  } else if (target.matches("[data-download]")) {
    const { text } = await load(target.dataset.download.slice(1));
    // The byte-order mark tells a spreadsheet that this is UTF-8.
    saveFile(target.dataset.name, new Blob(["\ufeff", text], { type: "text/csv" }));
  }
});
