description: Lower the loss that train.py reaches in its 40 steps.
metric: loss
direction: minimize
solution: [train.py]
command: python train.py
score: 'loss: (\S+)'
outputs: [model.json]
