"""What the archive needs of its machine and its process: files, a lock, workers, signals and the time.

Nothing here knows what a campaign is, or imports the rest of the archive.
"""

from collections.abc import Callable

Clock = Callable[[], float]
"""Gives the seconds since 1970."""
