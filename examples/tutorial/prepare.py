"""Writes digits.csv from scikit-learn's copy of the data: a row for each image, with the digit last."""

import numpy as np
from sklearn.datasets import load_digits

images, labels = load_digits(return_X_y=True)
np.savetxt("digits.csv", np.column_stack([images, labels]), fmt="%d", delimiter=",")
