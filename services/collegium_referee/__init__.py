"""The referee: leases runs, holds the evaluator and the labels, and reports what it measured."""

from collegium_referee.faults import CandidateError

__all__ = ["CandidateError"]
