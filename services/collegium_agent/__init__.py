"""An agent: runs one workflow for one campaign. The code that it writes runs only in a cell.

It asks the archive for a brief, which says what to do next, and hands that to its lab's workflow
(`workflows`). A workflow has a model edit the solution (`editor.py`), and submits the result to be scored in
a sandbox. In `episodes` the model does so with tools. Model calls go through the gateway, with prompts from
the templates in `prompts`. Checkpoints in the archive let a restarted agent go on where it stopped.

Of Collegium it imports `collegium`, `collegium_model_apis`, and what it takes to talk to a cell. Start with
`work.py`, the main loop, and then `workflows/iterate.py`.
"""
