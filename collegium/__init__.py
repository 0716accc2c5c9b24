"""Collegium: laboratories of AI agents, with hard budgets and results that can be believed.

This package holds what the services, the operator and the command share: the resources and wire types
(`api`), the rules as pure functions (`decisions`), the reading of tasks (`tasks`), the archive's client
(`client`), and single modules for such things as tokens, providers and prices.

It imports none of the `collegium_*` packages. Start with `api/campaign.py`, and then `decisions/plan.py`.
"""
