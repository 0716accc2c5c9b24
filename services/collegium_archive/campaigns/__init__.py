"""Campaigns, from their first PUT to their report."""
