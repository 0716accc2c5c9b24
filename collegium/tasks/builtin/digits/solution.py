import numpy as np
from sklearn.svm import SVC


def predict(images: np.ndarray) -> np.ndarray:
    table = np.loadtxt("train.csv", delimiter=",", skiprows=1)
    model = SVC(C=1.0, gamma=0.015625)
    model.fit(table[:, :-1], table[:, -1])
    return np.asarray(model.predict(images))
