"""Decisions, as pure functions over plain data. The services do the I/O around them."""
