"""What drivers, agents, referees and readers are told. A query reads the stores, and changes nothing.

- For drivers: `progress.py`, which asks `obstacles.py` what a person must mend.
- For agents: `briefs.py` and `circumstances.py`, which read the record through `agent_view.py`.
- For referees: `leases.py`.
- For anyone who reads papers: `library.py`.
"""
