"""The record: contributions in Git, and the views derived from them."""
