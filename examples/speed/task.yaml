description: Make largest(values, count) fast. It returns the `count` largest of a NumPy array, in rising order.
metric: milliseconds
direction: minimize
items: {seeds: 8}
preload: [numpy]
