# Data: Breast Cancer Wisconsin (Diagnostic), by W. Wolberg, O. Mangasarian, N. Street and W. Street
# (UCI, CC BY 4.0), as scikit-learn ships it.
description: |
  Tell malignant breast masses from benign ones, by 30 measurements of the cell nuclei in a needle biopsy.
  Write predict(rows): it gets rows as csv.DictReader gives them, without the column `diagnosis`, and
  returns a number for each that is higher where `malignant` is more likely. train.csv has labelled rows.
metric: auc
public: [train.csv, table.json]
items:
  file: items.csv
  batch: true
timeout: 60s
preload: [numpy, sklearn.ensemble, sklearn.feature_extraction]
conceal: [sklearn/datasets/data, collegium/tasks/builtin]
