description: |
  Make causal attention fast. attention(q, k, v) gets three float32 PyTorch tensors of shape (4, 1024, 64):
  heads, positions and features. They are on the GPU if there is one. It returns a tensor of that shape, in
  which each position is softmax(q k^T / 8) v over itself and the positions before it.
  Every result must be within 0.002 of the exact one, or the run is invalid. The score is the median time of a
  call, each on new inputs. The first call for each seed is not counted, so compiling is free.
metric: milliseconds
direction: minimize
items: {seeds: 8}
preload: [torch]
timeout: 5m
