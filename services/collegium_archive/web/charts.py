"""Where each run goes in a chart. The template draws it."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from collegium.api.record import Contribution, Moment
from collegium.api.task import Constraint
from collegium_archive.web.rendering import duration, figure

Axis = Literal["experiments", "usd", "seconds"]
LEFT, RIGHT = 2, 97
"""Percentages of the width. Heights are in pixels."""
TOP = 14
COLOURS = 8
LANE = 22
"""The height of the rows under the plot: one for failed runs, and in the graph one for words."""


@dataclass(frozen=True)
class PlottedRun:
    x: float
    y: float
    colour: int
    contribution: Contribution


@dataclass(frozen=True)
class Chart:
    height: int
    bottom: int
    points: list[PlottedRun]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lanes: list[tuple[float, str]]
    authors: list[tuple[str, int]]
    baseline: float | None = None
    best: str = ""
    bounds: tuple[float, ...] = ()
    edges: str = ""
    ancestry: str = ""


def progress(runs: Sequence[Contribution], axis: Axis, maximize: bool) -> Chart:
    """Score against what had been spent, with the best so far as a step line."""
    label: Callable[[float], str] = {"usd": lambda v: f"${v:g}", "seconds": duration}.get(axis, figure)
    chart = _lay_out(
        runs, lambda run: float(getattr(run.at or Moment(), axis)), label, 250, whole=axis == "experiments"
    )
    path, best = "", None
    for point in chart.points:
        counts = point.contribution.score is not None and not (point.contribution.broken and best is not None)
        if counts and (best is None or (point.y < best) == maximize):
            path += f"M{point.x} {point.y}" if best is None else f"H{point.x}V{point.y}"
            best = point.y
    end = f"H{max(point.x for point in chart.points)}" if path else ""
    return replace(chart, best=path + end)


def trade_off(runs: Sequence[Contribution], name: str, constraint: Constraint, maximize: bool) -> Chart:
    """Score against a constrained number. The line joins the runs that no other beats at both."""
    shown = [run for run in runs if run.score is not None and name in run.metrics]
    bounds = [bound for bound in (constraint.min, constraint.max) if bound is not None]
    chart = _lay_out(shown, lambda run: run.metrics[name], figure, 250, whole=False, bounds=bounds)
    across, up = -1 if constraint.max is None else 1, 1 if maximize else -1
    front: list[PlottedRun] = []
    for point in sorted(chart.points, key=lambda point: (across * point.x, up * point.y)):
        if not front or up * point.y < up * front[-1].y:
            front.append(point)
    path = "".join(f"H{p.x}V{p.y}" if place else f"M{p.x} {p.y}" for place, p in enumerate(front))
    return replace(chart, best=path)


def graph(contributions: Sequence[Contribution], ancestry: Collection[str]) -> Chart:
    """Every contribution in the order of the record, joined to its parents."""
    chart = _lay_out(contributions, lambda one: one.number, figure, 400, whole=True)
    placed = {point.contribution.commit: point for point in chart.points}
    paths = {True: "", False: ""}
    for commit, point in placed.items():
        for parent in (placed[parent] for parent in point.contribution.parents if parent in placed):
            middle = round((parent.x + point.x) / 2, 2)
            leads = commit in ancestry and parent.contribution.commit in ancestry
            paths[leads] += (
                f"M{parent.x} {parent.y}C{middle} {parent.y} {middle} {point.y} {point.x} {point.y}"
            )
    return replace(chart, edges=paths[False], ancestry=paths[True])


def _lay_out(
    shown: Sequence[Contribution],
    x_of: Callable[[Contribution], float],
    label: Callable[[float], str],
    bottom: int,
    whole: bool,
    bounds: Sequence[float] = (),
) -> Chart:
    x, x_ticks = _scale([*map(x_of, shown), *bounds], LEFT, RIGHT, whole)
    y, y_ticks = _scale([one.score for one in shown if one.score is not None], bottom - 8, TOP, False)
    kinds = {"failed" if one.outcome else "words" for one in shown if one.score is None}
    lanes = {name: bottom + LANE * row - 8.0 for row, name in enumerate(sorted(kinds), start=1)}
    authors = {
        name: n % COLOURS
        for n, name in enumerate(sorted({one.author for one in shown if one.kind == "result"}))
    }
    points = [
        PlottedRun(
            x(x_of(one)),
            lanes["failed" if one.outcome else "words"] if one.score is None else y(one.score),
            authors.get(one.author, COLOURS),
            one,
        )
        for one in shown
    ]
    baseline = next((one.score for one in shown if one.number == 0), None)
    return Chart(
        height=bottom + LANE * len(lanes) + 26,
        bottom=bottom,
        points=points,
        x_ticks=list(zip(map(x, x_ticks), _labels(x_ticks, label), strict=True)),
        y_ticks=list(zip(map(y, y_ticks), _labels(y_ticks, figure), strict=True)),
        lanes=[(place, name) for name, place in lanes.items()],
        bounds=tuple(map(x, bounds)),
        authors=list(authors.items()),
        baseline=None if baseline is None else y(baseline),
    )


def _labels(ticks: Sequence[float], label: Callable[[float], str]) -> list[str]:
    """A plain number gets the digits that it takes to tell it from its neighbours."""
    if label is figure and len(ticks) > 1:
        return [figure(tick, 10) for tick in ticks]
    return [label(tick) for tick in ticks]


def _scale(
    values: Sequence[float], start: float, end: float, whole: bool
) -> tuple[Callable[[float], float], list[float]]:
    """A mapping onto the drawing, and round values to mark."""
    low, high = max(min(values, default=0), -1e150), min(max(values, default=0), 1e150)
    if high - low <= 1e-9 * max(abs(high), 1e-9):
        return lambda value: (start + end) / 2, [low] if values else []
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= 7)
    step = max(1, step) if whole else step
    ticks = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return lambda value: round(
        start + (end - start) * (min(max(value, low), high) - low) / (high - low), 2
    ), ticks
