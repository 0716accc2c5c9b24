"""Follows docs/tutorial.md as a reader would: it runs the page's commands, and compares the page's output."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")

REPOSITORY, DESCRIBE = "1. Start from a repository", "2. Describe the task"
BASELINE, RUN, FINDING = "3. Score the baseline", "4. Run the campaign", "5. Read the finding"
WINNER = "6. See what was tried, and take the winner"
CLUSTER, PUSH = "7. Run it on a cluster", "A repository with folders, secrets or more than 1 MiB"
MODEL = "8. Let a model write the code"

_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "Reader",
    "GIT_AUTHOR_EMAIL": "reader@example.org",
    "GIT_COMMITTER_NAME": "Reader",
    "GIT_COMMITTER_EMAIL": "reader@example.org",
}


def blocks(page=PAGE):
    """Each fenced block, as its section's heading, its language and its text."""
    tokens, heading = MarkdownIt().parse(page), None
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = tokens[place + 1].content
        elif token.type == "fence":
            yield heading, token.info, token.content


def block(section, language):
    (text,) = (text for heading, info, text in blocks() if (heading, info) == (section, language))
    return text


def wording(output):
    """Without what differs between two runs: figures, commit ids, and where lines are wrapped."""
    return " ".join(re.sub(r"[\w.+-]*\d[\w.+-]*|\b[a-f]{8,}\b", "#", output).split())


class Reader:
    """Starts in a stand-in for the clone, with Collegium's virtual environment active."""

    def __init__(self, home, environment, page=PAGE):
        self.folder, self._home, self._page = home / "collegium", home, page
        shutil.copytree(ROOT / "examples/tutorial", self.folder / "examples/tutorial")
        path = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
        self.environment = {**environment, **_GIT, "PATH": path}

    def follow(self, *sections):
        """Runs each `sh` block. A `text` block must be part of what the one before it printed."""
        printed = []
        for section in sections:
            found = [(info, text) for heading, info, text in blocks(self._page) if heading == section]
            assert found, f"The tutorial has no commands under {section!r}."
            for language, text in found:
                if language == "sh":
                    printed.append(self.run(text))
                elif language == "text":
                    for line in text.replace("…", "").splitlines():
                        assert wording(line) in wording(printed[-1]), f"{line!r} is not in:\n{printed[-1]}"
        return "".join(printed)

    def run(self, commands):
        """What they printed on both streams. A `cd` among them holds for later commands."""
        last_folder = self._home / "last-folder"
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", f'{commands}\npwd > "$0"', last_folder],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, f"{commands}\nexited with {done.returncode}:\n{done.stdout}"
        self.folder = Path(last_folder.read_text().strip())
        return done.stdout
