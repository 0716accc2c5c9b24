"""The task and the manifests that `collegium init` and `collegium import` write.

`folder.py` writes them, `drafting.py` has a model draft a task from a topic, and `agent_laboratory.py` reads
an Agent Laboratory file. The folders `starter` and `trial` hold files of tasks, and are never imported.

Drafting has no campaign to work in, so it imports the gateway's code to call a model, the agent's to read the
reply, and the local runner to try the draft. Start with `folder.py`.
"""
