description: |
  Pack 26 circles into the unit square so that the sum of their radii is as large as possible.
  Write pack(), which returns 26 rows of (x, y, radius). Circles may touch each other and the sides,
  but not overlap or cross by more than 1e-9. The best known sum is 2.635983.
metric: sum of radii
timeout: 60s
preload: [numpy]
conceal: [collegium/tasks/builtin]
