"""`collegium transfer`: measures whether a solution also beats the baseline on other tasks and models.

`trials.py` scores both on the same items, and `table.py` gives each gain with its interval. Of Collegium it
imports `collegium`, the local runner and the command's output. Start with `trials.py`.
"""
