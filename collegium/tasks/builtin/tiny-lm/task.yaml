# Data: the Python language reference, as Python ships it (Python Software Foundation, PSF licence).
description: |
  Train a byte-level language model in a fixed time, to the fewest validation bits per byte.
  model.py is yours: the architecture, the optimiser, the schedule and the batches. measure.py calls
  Trainer.step until the time is up, then scores Trainer.model on validation.txt. It uses a GPU if there
  is one. The model maps bytes of shape (batch, length <= 128) to logits (batch, length, 256), and must
  not look ahead or train on validation.txt.
metric: bits per byte
direction: minimize
solution: [model.py]
command: python measure.py --seconds 30
score: 'val_bpb:\s*(\S+)'
timeout: 3m
outputs: [model.pt]
conceal: [collegium/tasks/builtin]
