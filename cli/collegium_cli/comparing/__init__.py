"""`collegium compare`: compares variants of a campaign, called arms, over whole campaigns at one budget.

`arms.py` turns each arm into several trials, and `running.py` runs them here or on a cluster. `outcomes.py`
reads each one's result, `estimates.py` gives the intervals, and `report.py` writes them up.

Of Collegium it imports `collegium` and the rest of the command's package. Start with `arms.py`.
"""
