// Keeps a running campaign's page fresh. It leaves the page alone while someone is using it.
const SECONDS = 2;
let shown = document.querySelector("main").outerHTML;

function isInUse(main) {
  const hasNotes = [...main.querySelectorAll("textarea")].some((area) => area.value);
  const isReading = [...main.querySelectorAll(".work")].some((work) => work.scrollTop > 0);
  return hasNotes || isReading || main.contains(document.activeElement) || !getSelection().isCollapsed;
}

async function refresh() {
  const main = document.querySelector("main");
  if (!main.hasAttribute("data-live")) return;
  try {
    const answer = document.hidden ? null : await fetch(location.href);
    if (answer?.ok) {
      const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
      if (fresh.outerHTML !== shown && !isInUse(main)) {
        shown = fresh.outerHTML;
        main.replaceWith(fresh);
      }
    }
  } catch {
    // The archive is restarting. The next turn tries again.
  }
  setTimeout(refresh, SECONDS * 1000);
}

setTimeout(refresh, SECONDS * 1000);
