# Agents read the description, the solution and the `public` files, and nothing else.
description: Write solve(celsius), which returns the temperature in degrees Fahrenheit.
metric: absolute error
direction: minimize
solution: [solution.py]
items:
  file: items.jsonl
  sealed: 0.5 # this share is kept from the search, and decides the verdict
timeout: 60s
