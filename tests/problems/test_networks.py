"""The written problems on networks, with keys checked against torch."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn.functional import leaky_relu

from gradrill_graders.judging.judge import load
from tests.support import all_right, marked, source_of, variant_of


def tensors(parameters, names):
    return [torch.tensor(parameters[name]).double().requires_grad_() for name in names.split()]


@pytest.mark.parametrize("seed", range(10))
def test_mlp_forward_agrees_with_torch(seed):
    p = variant_of("mlp-forward", seed).parameters
    x, W1, b1, W2, b2 = tensors(p, "x W1 b1 W2 b2")
    h = leaky_relu(W1 @ x + b1, p["leak"])
    layers = torch.nn.Sequential(*(torch.nn.Linear(*sizes) for sizes in pairwise(p["widths"])))
    count = sum(parameter.numel() for parameter in layers.parameters())
    assert all_right(
        "mlp-forward", seed, {"a": h.tolist(), "b": (W2 @ h + b2).tolist(), "c": count}
    )


@pytest.mark.parametrize("seed", range(12))
def test_backprop_deltas_agrees_with_autograd(seed):
    p = variant_of("backprop-deltas", seed).parameters
    g = {"relu": torch.relu, "leaky": lambda z: leaky_relu(z, 0.5), "square": torch.square}
    g = g[p["activation"]]
    x, y, W1, b1, W2, b2 = tensors(p, "x y W1 b1 W2 b2")
    z1 = W1 @ x + b1
    z2 = W2 @ g(z1) + b2
    gradients = torch.autograd.grad((g(z2) - y).square().sum() / 2, [z2, z1, W2, W1])
    answers = {id: gradient.tolist() for id, gradient in zip("abcd", gradients, strict=True)}
    assert all_right("backprop-deltas", seed, answers)


def two_layer(activation, extra, jacobian="hx"):
    sizes = {"d": 3, "m": 4, "k": 2}
    parameters = {"activation": activation, "extra": extra, "sizes": sizes, "jacobian": jacobian}
    return load(source_of("backprop-two-layer")).question(parameters).parts


@pytest.mark.parametrize(
    ("activation", "extra"), list(product(["tanh", "sigmoid"], ["nothing", "skip", "decay"]))
)
def test_two_layer_gradients_agree_with_autograd(activation, extra):
    rng, k = np.random.default_rng(0), 3 if extra == "skip" else 2
    shapes = {"W_2": (k, 4), "b": (4,), "W_1": (4, 3), "x": (3,), "y": (k,)}
    values = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    W2, b, W1, x, y = (torch.tensor(value, requires_grad=True) for value in values.values())
    r = W2 @ getattr(torch, activation)(W1 @ x + b) + (extra == "skip" and x) - y
    loss = r @ r / 2
    if extra == "decay":
        values["lambda"] = 0.3
        loss = loss + 0.15 * W1.square().sum()

    parts, general = two_layer(activation, extra), two_layer("activation", extra)
    slope = {"tanh": "(1 - h .* h)", "sigmoid": "(h .* (1 - h))"}[activation]
    for id, expected in zip("abcd", torch.autograd.grad(loss, [W2, b, W1, x]), strict=True):
        assert_allclose(parts[id].answer.at(**values), expected)
        # The key for an unspecified g is the same, once this g's slope is put in.
        assert general[id].answer.key.replace("g'(z)", slope) == parts[id].answer.key


@pytest.mark.parametrize(
    ("activation", "extra", "id", "typed"),
    [
        ("activation", "nothing", "a", "(W₂ g(W₁x + b) − y) hᵀ"),
        ("activation", "nothing", "a", "np.outer(r, h)"),
        ("activation", "nothing", "b", "δ = diag(g'(z)) W2' r"),
        ("activation", "nothing", "b", "(W2.T @ r) * g'(z)"),
        ("activation", "nothing", "b", "g' ⊙ W_2^T r"),
        ("activation", "nothing", "c", r"\delta x^\top"),
        ("activation", "nothing", "c", "(g'(W1 x + b) ⊙ (W2^T (W2 h - y))) x^T"),
        ("activation", "decay", "c", "λW₁ + δxᵀ"),
        ("activation", "skip", "d", "(I + W2 diag(g'(z)) W1)^T r"),
        ("tanh", "nothing", "b", "(1 - h^2) ⊙ (W2^T r)"),
        ("tanh", "nothing", "b", "(1 - tanh(z)**2) * (W2.T @ r)"),
        ("tanh", "nothing", "b", "(W2'r) .* (1 - tanh^2(z))"),
        ("tanh", "nothing", "b", "(I - diag(h)^2) W2^T r"),
        ("sigmoid", "nothing", "b", "h ⊙ (1 - h) ⊙ W2^T r"),
        ("sigmoid", "nothing", "b", "h*(1-h)*(W2.T @ r)"),
        ("sigmoid", "nothing", "b", "σ(z) ⊙ (1 - σ(z)) ⊙ (W2^T r)"),
        ("sigmoid", "skip", "d", "W1' diag(h(1-h)) W2' r + r"),
    ],
)
def test_two_layer_gradients_may_be_typed_in_other_ways(activation, extra, id, typed):
    assert two_layer(activation, extra)[id].answer.check(typed).verdict == "correct"


def test_a_slip_in_delta_costs_marks_once():
    seed = next(
        s for s in range(50) if variant_of("backprop-two-layer", s).parameters["extra"] == "nothing"
    )
    grades = marked("backprop-two-layer", seed, {"b": "W2' r", "c": "W2' r x'", "d": "W1' W2' r"})
    assert [grade.verdict for grade in grades.values()] == ["incorrect", "correct", "correct"]


def test_a_layer_is_updated_only_once_its_delta_has_been_passed_back():
    parameters = {"depth": 2, "task": "regression", "together": False, "tampered": 1}
    order = load(source_of("backprop-order")).question(parameters).parts["a"].answer
    names = ["z1", "z2", "loss", "d2", "d1", "G2", "G1", "W2", "W1"]
    ids = dict(zip(names, order.key_text.split(","), strict=True))

    def check(steps):
        return order.check(",".join(ids[name] for name in steps.split()))

    assert check("z1 z2 loss d2 G2 d1 W2 G1 W1").verdict == "correct"
    assert check("z1 z2 d2 d1 G1 W1 G2 W2 loss").verdict == "correct"
    assert check("z1 z2 loss d2 G2 W2 d1 G1 W1").mistakes[0].id == "delta-not-passed-back"
