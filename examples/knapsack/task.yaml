# A program in another language, judged by a trusted evaluator. The sandbox needs a C compiler.
description: |
  Fill a knapsack with the most value. solution.c reads the number of things and the capacity, then a
  weight and a value for each thing, and prints the indices (from 0) of those it takes. It has a second.
metric: share of the best value
solution: [solution.c]
items:
  seeds: 20
timeout: 60s
