"""The archive: the record, the run queue, the ledger and the papers. It enforces every budget."""
