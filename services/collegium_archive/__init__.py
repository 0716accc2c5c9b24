"""The archive keeps the record, the run queue, the ledger and the papers, and enforces every budget.

Each package may import only those below it, and import-linter holds that.

    web/        pages for people
    routes/     HTTP: who is calling, parsing, status codes
    commands/   one method for each thing that can happen, and one transaction each
    effects/    what the campaign's state machine asks for: commits, charges, finalists, reports
    papers/     documents, written from the record
    queries/    what drivers, agents and referees are told; they change nothing
    stores/     tables, blobs, Git and vectors; no rules
    system/     files, the lock, worker processes, and waking those who wait

The rules themselves are in `collegium.decisions`. `service.py` builds every part.
Start reading at `commands/submissions.py`, with docs/architecture.md beside it.
"""
