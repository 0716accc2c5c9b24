"""Where things are kept: tables, blobs, Git and vectors. A store has no rules, and opens no transaction.

The database and the blobs are the truth. The Git repositories and the index of passages are views of them.
Each module declares the tables that it owns, with the SQL that uses them, in a form that both SQLite and
PostgreSQL take. Statements that run for every experiment are built once, at the top of their module.

Start with `database.py`, then `campaigns.py`. A change to any table needs a file in `migrations/versions/`.
"""
