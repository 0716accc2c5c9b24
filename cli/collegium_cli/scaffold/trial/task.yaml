# Tries a drafted task. The drafted evaluator is generated code too, so here it is part of the candidate.
description: Try a drafted task.
solution: [trial.py]
public: [draft]
timeout: 2m
