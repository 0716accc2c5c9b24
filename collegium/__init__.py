"""Collegium: laboratories of AI agents, with hard budgets and results that can be believed."""
