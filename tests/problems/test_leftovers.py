"""Clipping or a cap, left over from other work, fails on every seed and not only by luck."""

import pytest

from tests.support import edited, question_of, source_of, variant_of

LEFTOVERS = [
    ("code-gradient-descent", "* gradient(x)", "* np.clip(gradient(x), -100, 100)"),
    ("code-logistic-loss-grad", "X.T @ (p - y)", "np.clip(X.T @ (p - y), -100, 100)"),
    ("code-mlp-backprop", "delta.T @ inputs[l]", "np.clip(delta.T @ inputs[l], -1000, 1000)"),
    ("code-residual-block", "U + dZ @ W1", "np.clip(U + dZ @ W1, -100, 100)"),
    ("code-newton-logistic", "range(steps)", "range(min(steps, 10))"),
    ("code-kmeans", "range(max_iterations)", "range(min(max_iterations, 20))"),
    (
        "torch-training-step",
        "loss.backward()",
        "loss.backward(); model.weight.grad.clamp_(-99, 99)",
    ),
    ("torch-cnn-module", "self.layers(x)", "self.layers(x).clamp(-100, 100)"),
    ("torch-residual-block", "nn.ReLU()", "nn.ReLU6()"),
    ("torch-residual-block", "BatchNorm2d(c_mid)", "BatchNorm2d(c_mid, momentum=0.9)"),
]


@pytest.mark.parametrize(("slug", "old", "new"), LEFTOVERS)
@pytest.mark.long
def test_it_is_caught(grader, slug, old, new):
    answers = {"a": edited(question_of(slug).parts["a"].answer.solution, old, new)}
    for seed in range(3):
        result = grader.verdict(source_of(slug), variant_of(slug), answers, seed)
        assert result.verdict in ("partial", "incorrect"), seed
