// Lists the figures on a page that are off the screen, broken across lines, or drawn over each other.
() => {
  const width = document.documentElement.clientWidth;
  const faults = document.documentElement.scrollWidth > width ? ["the page scrolls sideways"] : [];
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentElement.closest("pre, code, math, thead, title") || !text.parentElement.checkVisibility()) continue;
    for (const figure of text.data.matchAll(/(?<![\w/.-])\d[\d.,]*\d(?![\w/-])/g)) {
      const range = new Range();
      range.setStart(text, figure.index);
      range.setEnd(text, figure.index + figure[0].length);
      const box = range.getBoundingClientRect();
      if (box.left < 0 || box.right > width) faults.push(`${figure[0]} is off the screen`);
      if (range.getClientRects().length > 1) faults.push(`${figure[0]} is broken`);
    }
  }
  for (const image of document.querySelectorAll("main img")) {
    if (image.getBoundingClientRect().right > width) faults.push(`${image.src} is off the screen`);
  }
  for (const chart of document.querySelectorAll(".chart")) {
    const labels = [...chart.querySelectorAll(".across")].filter((label) => label.getBoundingClientRect().width);
    labels.slice(1).forEach((label, before) => {
      const overlaps = labels[before].getBoundingClientRect().right > label.getBoundingClientRect().left;
      if (overlaps) faults.push(`${label.textContent} overlaps its neighbour`);
    });
  }
  return faults;
}
