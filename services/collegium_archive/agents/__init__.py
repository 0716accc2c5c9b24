"""Agents: their briefs, checkpoints and approvals."""
