"""Carries a Plan out with processes on this machine."""
