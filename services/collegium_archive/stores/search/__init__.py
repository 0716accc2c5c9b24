"""Finds papers by their meaning and their words. All of it is derived, and is rebuilt if it is missing.

Start with `index.py`. The embedding model and Qdrant each have a process of their own.
"""
