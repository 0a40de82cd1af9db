import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from gradrill_graders.references.generative import class_posteriors, gda_posteriors


@pytest.mark.filterwarnings("ignore:Only one sample available")
@pytest.mark.parametrize("away", [1, 1000])
@pytest.mark.parametrize(
    ("counts", "d"), [([3, 3], 1), ([4, 9], 3), ([6, 1, 3], 2), ([5, 8, 3, 7], 4)]
)
def test_discriminant_analysis_matches_scikit_learn(counts, d, away):
    rng = np.random.default_rng(d)
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    X = (rng.normal(size=(len(counts), d))[y] + rng.normal(size=(len(y), d))).cumsum(axis=1)
    X_new = away * rng.normal(size=(6, d))
    oracle = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    assert_allclose(gda_posteriors(X, y, X_new), oracle.predict_proba(X_new), atol=1e-8)


def test_posteriors_survive_densities_that_underflow():
    assert_allclose(class_posteriors(np.array([0.2, 0.8]), np.log([4, 1]) - 5000), [0.5, 0.5])
