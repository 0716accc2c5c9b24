"""A document's plot of scores."""

import threading
from io import BytesIO
from itertools import accumulate

from collegium.api.papers import Document, Plot

_DRAWING = threading.Lock()
_INK, _ACCENT = "#5b6470", "#1f5fbf"


def png(document: Document) -> bytes | None:
    return draw(document, "png")


def narrow_png(document: Document) -> bytes | None:
    """For a phone, where the usual one's figures would be too small to read."""
    return draw(document, "png", is_narrow=True)


def draw(document: Document, kind: str, is_narrow: bool = False) -> bytes | None:
    plot = next((section.plot for section in document.sections if section.plot), None)
    if plot is None:
        return None
    # Matplotlib shares its fonts between figures.
    with _DRAWING:
        return _draw(plot, kind, is_narrow)


def _draw(plot: Plot, kind: str, is_narrow: bool) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    numbers, scores = zip(*plot.points, strict=True)
    best = list(accumulate(scores, max if plot.maximize else min, initial=plot.baseline))
    figure = Figure(figsize=(3.0 if is_narrow else 6.4, 2.6), layout="constrained")
    axes = figure.subplots()
    axes.axhline(plot.baseline, color=_INK, linestyle="--", linewidth=1, label="baseline")
    axes.step([0, *numbers], best, where="post", color=_ACCENT, linewidth=1.5, label="best so far")
    axes.scatter(numbers, scores, s=14, color=_ACCENT, alpha=0.55, linewidths=0, label="experiment")
    if plot.intervals:
        places, lows, highs = zip(*plot.intervals, strict=True)
        axes.vlines(places, lows, highs, color="black", linewidth=0.8, label="95% interval")
        axes.scatter(places * 2, lows + highs, s=30, color="black", marker="_", linewidths=0.8)
    axes.set_xlabel("experiment", fontsize=9)
    axes.set_ylabel(plot.metric, fontsize=9, parse_math=False)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2 if is_narrow else 4, frameon=False, fontsize=8)
    drawn = BytesIO()
    figure.savefig(drawn, format=kind, dpi=200)
    return drawn.getvalue()
