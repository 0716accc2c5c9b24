// Makes an element like a fresh one by changing only what differs. The nodes that stay keep their focus,
// selection, scrolling and typed text. A part that can come, go or move needs an id.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) return morphText(old, fresh.data);
  morphAttributes(old, fresh);
  if (!old.isEqualNode(fresh)) morphChildren(old, fresh);
}

// Replacing all of a text would drop a selection within it.
function morphText(old, text) {
  if (old.data === text) return;
  const most = Math.min(old.length, text.length);
  let head = 0;
  let tail = 0;
  while (head < most && old.data[head] === text[head]) head++;
  while (head + tail < most && old.data.at(-1 - tail) === text.at(-1 - tail)) tail++;
  old.replaceData(head, old.length - head - tail, text.slice(head, text.length - tail));
}

// `open` is the reader's choice, and `style` is a text box that the reader has resized.
function morphAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (["open", "style", "aria-busy"].includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

function morphChildren(old, fresh) {
  const partners = pair(old, fresh);
  const kept = new Set(partners.values());
  for (const child of [...old.childNodes]) if (!kept.has(child)) retire(child);
  let next = old.firstChild;
  for (const [child, partner] of partners) {
    while (next && !kept.has(next)) next = next.nextSibling;
    if (!partner) {
      old.insertBefore(child, next);
      continue;
    }
    if (partner === next) next = next.nextSibling;
    else move(partner, next);
    morph(partner, child);
  }
}

// For each fresh child, the old one with its id, or else the next of its kind that has none. White space is
// left unpaired: keeping it in order would make the elements around it move.
function pair(old, fresh) {
  const kind = (node) => node.id || `${node.nodeName} ${node.classList?.[0]}`;
  const isSpace = (node) => node.nodeType === Node.TEXT_NODE && !node.data.trim();
  const waiting = new Map();
  for (const node of old.childNodes) {
    if (isSpace(node)) continue;
    if (!waiting.has(kind(node))) waiting.set(kind(node), []);
    waiting.get(kind(node)).push(node);
  }
  const partnerOf = (node) => (isSpace(node) ? undefined : waiting.get(kind(node))?.shift());
  return new Map([...fresh.childNodes].map((node) => [node, partnerOf(node)]));
}

// Only `moveBefore`, which some browsers lack, keeps the focus within a row that changes its place.
function move(node, next) {
  if (node.parentNode.moveBefore) node.parentNode.moveBefore(node, next);
  else node.parentNode.insertBefore(node, next);
}

// A form that is no longer offered stays for as long as it holds someone's words.
function retire(node) {
  const boxes = node.querySelectorAll?.("form:not([aria-busy]) textarea") ?? [];
  if (![...boxes].some((box) => box.value)) return node.remove();
  node.classList.add("retired");
  for (const button of node.querySelectorAll("button")) button.disabled = true;
}
