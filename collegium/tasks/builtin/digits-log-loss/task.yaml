# Data: Optical Recognition of Handwritten Digits (E. Alpaydin and C. Kaynak, UCI, CC BY 4.0),
# as scikit-learn ships it.
description: |
  Classify images of handwritten digits, and say how sure you are. Write probabilities(images): it gets
  an array with one row of 64 pixels (8 by 8, each from 0 to 16) for each image, and returns for each a
  row with the probabilities of the digits 0 to 9. The score is the log loss.
  train.csv has a header, then labelled images: 64 pixels and the digit.
metric: log loss
direction: minimize
public: [train.csv]
items:
  file: items.jsonl
  batch: true
timeout: 60s
preload: [numpy, sklearn.calibration, sklearn.svm]
conceal: [sklearn/datasets/data, collegium/tasks/builtin]
