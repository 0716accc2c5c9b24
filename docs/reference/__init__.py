"""Generates the reference pages in this folder from the code. `make reference` runs it.

It is no part of the wheel. To change a description, edit its source, which each page names at its top. Start
with `pages.py`. The pages of fields and of Helm values both come from JSON schemas, through `tables.py`.
"""
