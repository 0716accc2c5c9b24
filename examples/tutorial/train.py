"""Trains the model of model.py on handwritten digits, and prints how well it does on others."""

import numpy as np
from model import fit

EPOCHS = 10

table = np.loadtxt("digits.csv", delimiter=",")
images, labels = table[:, :-1] / 16, table[:, -1].astype(int)
held_out = np.arange(len(table)) % 4 == 0

predict = fit(images[~held_out], labels[~held_out], EPOCHS, np.random.default_rng(0))

chances, truth = predict(images[held_out]), labels[held_out]
chance_of_truth = chances[np.arange(len(truth)), truth]
print(f"val_accuracy: {np.mean(chances.argmax(axis=1) == truth):.4f}")
print(f"val_loss: {-np.mean(np.log(chance_of_truth)):.4f}")
