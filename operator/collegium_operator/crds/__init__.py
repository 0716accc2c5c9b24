"""CustomResourceDefinitions, generated from the models in collegium.api.

`make crds` runs this package to rewrite the committed YAML, and the running operator does not use it. Of
Collegium it imports only `collegium.api`. Start with `definitions.py`, which takes each schema from
`schema.py` and its CEL validation from `rules.py`.
"""
