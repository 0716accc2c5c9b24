description: |
  Approximate the sine between 0 and 3 by a table. knots() returns the points at which it is stored, and
  straight lines join them. The table may have 12 points at the most.
metric: largest error
direction: minimize
constraints: {points: {max: 12}}
