"""The referee: leases runs, holds the evaluator and the labels, and reports what it measured.

It is the trusted half of a sandbox. It has the cell run each candidate, scores the answers with the task's
evaluator (`evaluation`), and relays the candidate's model calls. An evaluator imports `CandidateError` from
here.

It is copied into sandboxes of any image, so it imports only the standard library of Python 3.9,
`collegium_cell` and `collegium_model_apis`. Start with `referee.py`.
"""

from collegium_referee.faults import CandidateError

__all__ = ["CandidateError"]
