"""One method for each thing that can happen, and one transaction for each.

Each file is a class whose fields are all that its commands touch. A command checks what it was sent against
the stores, and gives the campaign's state machine an event through `lifecycle.py`. It refuses with one of
`collegium.decisions.refusals`, and knows nothing of HTTP. Slow work, such as parsing or statistics, is done
in a worker before the transaction begins.

Start with `submissions.py`, then `lifecycle.py`.
"""
