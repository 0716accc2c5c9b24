"""The `collegium` command, and the local runner.

`commands` has one file for each command. The larger features behind them are `local` (running without a
cluster), `scaffold`, `comparing` and `transfer`. `place.py` decides whether a command works on a state folder
or on the cluster.

This is the top layer: it may import any other package, and none imports it. Start with `main.py`.
"""
