"""The local runner: carries a Plan out with processes on this machine, as the operator does with Jobs.

It owns the state folder (`state.py`), the archive's and the gateway's processes (`services.py`), and each
campaign's agents and sandboxes (`driver.py`). All of those run as child processes. From their packages it
imports only small parts, such as the archive's lock and the gateway's check of a key.

Start with `running.py`, which is `collegium run`, and then `driver.py`.
"""
