import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import SVC


def probabilities(images: np.ndarray) -> np.ndarray:
    """A calibrated support vector machine, with scikit-learn's defaults for these images written out."""
    table = np.loadtxt("train.csv", delimiter=",", skiprows=1)
    model = CalibratedClassifierCV(SVC(C=1.0, gamma=0.00043))
    model.fit(table[:, :-1], table[:, -1])
    return np.asarray(model.predict_proba(images))
