// Keeps a page fresh, and sends its forms, without disturbing whoever is using it.
import { morph } from "./morph.js";

const REFRESH_MS = 2000;
const PATIENCE_MS = 15000;
const SETTLE_MS = 1500;
const main = document.querySelector("main");
let updated = new Date();
let asked = 0;
let applied = 0;

class NoAnswer extends Error {}

function say(id, text, tone = "warn") {
  const line = document.getElementById(id);
  line.className = tone;
  if (line.textContent !== text) line.textContent = text;
}

async function ask(url, options) {
  let answer, text;
  try {
    answer = await fetch(url, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
    text = await answer.text();
  } catch {
    throw new NoAnswer("The archive does not answer.");
  }
  const page = new DOMParser().parseFromString(text, "text/html");
  if (answer.status === 401) throw new Error("You are logged out. Load the page again to log in.");
  if (answer.ok && page.querySelector("main")) return page;
  const why = page.getElementById("refusal")?.textContent ?? `The server answered ${answer.status}.`;
  throw answer.status >= 500 ? new NoAnswer(why) : new Error(why);
}

// A button that has just come under the pointer must not take a click that was meant for another.
function holdMovedButtons(change) {
  const places = () =>
    new Map([...main.querySelectorAll("form.approval .actions")].map((row) => [row, row.getBoundingClientRect().top]));
  const before = places();
  change();
  for (const [row, top] of places()) {
    if (Math.abs(before.get(row) - top) < 4) continue;
    row.animate({ pointerEvents: ["none", "none"], opacity: [0.35, 0.5] }, SETTLE_MS);
  }
}

async function refresh() {
  const turn = ++asked;
  try {
    const page = await ask(location.href);
    // An older answer may arrive after a newer one.
    if (turn < applied) return;
    applied = turn;
    holdMovedButtons(() => morph(main, page.querySelector("main")));
    updated = new Date();
    say("stale", "");
  } catch (error) {
    say("stale", `Not updated since ${updated.toLocaleTimeString()}. ${error.message}`);
  }
}

async function follow() {
  if (!main.hasAttribute("data-live")) return;
  if (!document.hidden) await refresh();
  setTimeout(follow, REFRESH_MS);
}

// Loading the page anew would erase what is typed in its other forms.
async function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  form.ariaBusy = "true";
  say("sent", "");
  try {
    // The form's buttons are named `action`, which hides the property of that name.
    await ask(form.getAttribute("action"), { method: "POST", body, headers: { Accept: "text/html" } });
    form.reset();
    say("sent", button.dataset.done, "good");
    await refresh();
  } catch (error) {
    const outcome = error instanceof NoAnswer ? "That may not have gone through." : "That did not go through.";
    say("sent", `${outcome} ${error.message}`, "bad");
  }
  form.ariaBusy = null;
}

main.addEventListener("submit", (event) => {
  if (!event.submitter?.dataset.done) return;
  event.preventDefault();
  if (!event.target.ariaBusy) send(event.target, event.submitter);
});
main.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.dataset.done) event.preventDefault();
});
main.addEventListener("input", () => say("sent", ""));
setTimeout(follow, REFRESH_MS);
