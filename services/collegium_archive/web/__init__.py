"""The web pages. They are rendered here, and need no script to be read."""
