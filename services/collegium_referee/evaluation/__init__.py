"""What runs in the evaluator's own processes.

They are apart from the referee's, so that an evaluator that hangs or exits can be dealt with. `__main__.py`
imports the task's evaluator once and forks for each run, `scoring.py` calls it, and `proxy.py` is the
`candidate` object that it is given.

It imports only the standard library, `collegium_cell` and the rest of the referee. Start with `__main__.py`.
"""
