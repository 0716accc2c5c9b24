"""`collegium ablate`: undoes each part of a change, and looks for the smallest patch that keeps its gain.

`change.py` fetches the change, `running.py` scores its variants, `report.py` puts the runs into words, and
`writing.py` gives the terminal its table and the patch its file. What to run next is decided in
`collegium/decisions/ablation.py`, which is the place to start.
"""
