"""The files that `collegium init` writes."""
