"""Answers to code-pca."""

NUMPY = """
import numpy as np

def pca(X, k):
    X = X - X.mean(axis=0)
    _, S, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt[:k], X @ Vt[:k].T, (S**2 / (S**2).sum())[:k]
"""
UNCENTRED = NUMPY.replace("X - X.mean(axis=0)", "X")
SCIPY = NUMPY.replace("numpy as np", "scipy.linalg").replace("np.", "scipy.")
TORCH = NUMPY.replace("numpy as np", "torch").replace("np.", "torch.")
TORCH = TORCH.replace("X - X.mean(axis=0)", "torch.tensor(X - X.mean(axis=0))")
