"""The record: each campaign's contributions, as Git commits and as rows that can be queried.

- `store.py` adds a contribution and reads its files. Start there.
- `objects.py` keeps the commits' Git objects in the database. They are the truth.
- `index.py` keeps a row for each contribution, `views.py` queries those, and `clusters.py` groups them.
- `repositories.py` writes the objects out as bare repositories, which `cloning.py` serves to Git.
"""
