"""Whether a run that came to nothing is run again. A candidate is blamed only for what it did."""

from collegium.api.runs import Report, RunKind

MOST_TRIES = 3
"""For an error, and for a candidate that is killed: one that is killed every time is its own cause."""
MOST_LOSSES = 8


def after_loss(kind: RunKind, losses: int) -> bool:
    """Its sandbox was shut down or went silent, for the so-manyth time.

    A search does without one experiment, which may be what brings its sandbox down. The baseline and the
    sealed runs cannot be done without, so only the campaign's duration limits them.
    """
    return kind in ("baseline", "sealed") or losses < MOST_LOSSES


def after_report(report: Report, tries: int) -> bool:
    return (report.outcome == "error" or report.mishap == "killed") and tries < MOST_TRIES
