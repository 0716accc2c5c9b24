"""Finds papers by their meaning and their words. All of it is derived, and is rebuilt if it is missing.

Start with `index.py`. `splitting.py` cuts a paper into passages, and `passages.py` ranks papers by them.
The embedding model and Qdrant each have a process of their own.
"""
