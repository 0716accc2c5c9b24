"""Compares arms over whole campaigns, each at the same budget."""
