"""The walls around a run: Landlock for files, seccomp for system calls, a broker for what is between."""
