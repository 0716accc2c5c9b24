"""The `collegium` command, and the local runner."""
