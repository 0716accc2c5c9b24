"""Confines a run: Landlock limits its files, and seccomp its system calls.

Some calls are safe only on the run's own processes, files and sockets. Seccomp passes those to a broker in
the cell's process, which looks at their arguments and decides.

It imports only the standard library and the rest of `collegium_cell`. Start with `setup.py`, and then
`paths.py` and `policy.py`, which say what is allowed.
"""
