"""Every relative link in the README and the docs leads to a file, and to a heading of it if it names one."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, and a number after a repeated one."""
    seen = Counter()
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            title = "".join(part.content for part in heading.children)
            anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def links(page):
    for block in tokens(page):
        for part in block.children or ():
            if link := part.attrGet("href") or part.attrGet("src"):
                yield link


def broken_links(page):
    for link in links(page):
        url = urlsplit(link)
        if url.scheme or url.netloc:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        names_a_heading = url.fragment and target.suffix == ".md"
        if not target.exists() or (names_a_heading and unquote(url.fragment) not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_found_and_code_is_not_taken_for_either(tmp_path):
    (tmp_path / "other.md").write_text("# The `task.yaml` file\n## Twice\n## Twice\n```sh\n# comment\n```\n")
    (tmp_path / "page.md").write_text(
        "# Top\n[a](other.md#the-taskyaml-file) [b](other.md#twice-1) [c](#top) [d](https://example.org/x)\n"
        "`[e](code.md)` ![f](gone.png) [g](#bottom)\n\n| h |\n|---|\n| [i](other.md#comment) |\n"
    )
    assert list(broken_links(tmp_path / "page.md")) == ["gone.png", "#bottom", "other.md#comment"]
