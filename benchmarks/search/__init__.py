"""How much each way of choosing what to build on finds, when one scripted proposer writes every program.

docs/search-benchmark.md has the method and the figures. Start with `simulation.py`.
"""
