"""An agent: runs one workflow for one campaign. It never executes the code that it writes.

It asks the archive for a brief, which says what to do next, and hands that to its lab's workflow
(`workflows`). A workflow has a model edit the solution (`editor.py`), and submits the result to be scored in
a sandbox. Model calls go through the gateway, with prompts from the templates in `prompts`. Checkpoints are
kept in the archive, so a restarted agent goes on where it stopped.

Of Collegium it imports only `collegium` and `collegium_model_apis`. Start with `work.py`, the main loop, and
then `workflows/iterate.py`.
"""
