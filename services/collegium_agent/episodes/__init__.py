"""Episodes: a model works on one brief with tools, in a fresh context, for a bounded number of calls.

`episode.py` has what is the same whoever drives the model: the workspace, the tools and the submissions.
`loop.py` is the built-in driver, and `harness` hands the work to a coding agent. `pacing.py` decides what the
model is told between steps, and when it must stop. Start with `loop.py`.
"""
