"""Pages for people. Each is a route that gathers values for one of `templates/`, with the API's access rules.

Start with `campaigns.py`. `rendering.py` escapes every value, and `charts.py` lays out the plots.
"""
