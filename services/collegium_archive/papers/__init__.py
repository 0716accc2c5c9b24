"""Documents: an agent's paper and a campaign's report, with every result taken from the record.

Start with `manuscript.py`, which makes a paper of an agent's draft. `sections.py` has the parts that the
platform writes for both, and `formats/` turns a document into Markdown, LaTeX or a PDF. `pdf_text.py` and
`arxiv_search.py` read other people's papers. Nothing here stores anything.
"""
