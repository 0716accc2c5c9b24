"""Tries a solution on other tasks and models."""
