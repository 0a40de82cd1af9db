"""The problems on convolutional networks, with keys checked by other means than their own."""

import re
from functools import cache

import numpy as np
import pytest
import torch
from scipy import ndimage
from torch import nn
from torch.nn import functional

from gradrill_graders.answers import Expression
from tests.support import all_right, grade, marked, question_of, variant_of

SEEDS = range(12)


def tensor(values):
    return torch.tensor(values, dtype=torch.float64)


def size_of(module):
    return sum(parameter.numel() for parameter in module.parameters())


def truths(slug, seed, part):
    """Whether each statement of the whole pool holds, by its text."""
    options = question_of(slug, seed).parts[part].answer.options.values()
    return {option.text: option.holds for option in options if option.text != "None of these."}


@pytest.mark.parametrize("seed", SEEDS)
def test_conv_by_hand_agrees_with_torch(seed):
    p = variant_of("conv-by-hand", seed).parameters
    line = functional.conv1d(tensor([p["x"]]), tensor([[p["k"]]]), None, *p["along"])
    image = functional.conv2d(tensor([p["X"]]), tensor([[p["K"]]]), None, *p["across"])
    assert all_right("conv-by-hand", seed, {"a": line[0].tolist(), "b": image[0].tolist()})


@pytest.mark.parametrize("seed", SEEDS)
def test_conv_params_agrees_with_torch(seed):
    p = variant_of("conv-params", seed).parameters
    depths = p["channels"], *p["filters"]
    first, second = (
        nn.Conv2d(*depths[i : i + 2], p["kernels"][i], padding="same", bias=p["biased"][i])
        for i in (0, 1)
    )
    x = torch.zeros(p["channels"], p["side"], p["side"])
    dense = nn.Linear(x.numel(), first(x).numel(), bias=False, device="meta")
    answers = dict(zip("abc", map(size_of, (first, second, dense)), strict=True))
    assert all_right("conv-params", seed, answers)


def test_conv_shape_keeps_a_padding_equal_to_the_stride_and_names_both_slips():
    drawn = ((seed, variant_of("conv-shape", seed).parameters) for seed in range(99))
    seed, p = next((seed, p) for seed, p in drawn if p["padding"] == p["stride"])
    image = torch.zeros(1, p["height"] + p["padding"], p["width"] + p["padding"])
    one_sided = nn.Conv2d(1, p["filters"], p["kernel"], p["stride"])(image).shape
    (mistake,) = marked("conv-shape", seed, {"a": tuple(one_sided)})["a"].mistakes
    assert "first position" in mistake.message
    assert "both sides" in mistake.message


EDITS = {
    r"filters \$(\d+)": "kernel",
    r"images to \$(\d+)": "side",
    r"Use (\d+) filters": "filters",
    r"pooling a stride of (\d+)": "pool_stride",
    r"Pool \$(\d+)": "window",
    r"convolution a stride of (\d+)": "stride",
    r"padding of (\d+)": "padding",
    r"with (\d+) channel": "channels",
}


def measured(side, channels, filters, kernel, window, pool_stride, stride=1, padding=0, bias=True):
    layer = nn.Conv2d(channels, filters, kernel, stride, padding, bias=bias)
    pooled = functional.max_pool2d(layer(torch.zeros(channels, side, side)), window, pool_stride)
    return pooled.numel(), size_of(layer)


@pytest.mark.parametrize("seed", SEEDS)
def test_cnn_layer_size_agrees_with_making_each_edit_in_torch(seed):
    p = variant_of("cnn-layer-size", seed).parameters
    units, parameters = measured(**p["sizes"])
    resized, changed = (truths("cnn-layer-size", seed, part) for part in "ab")
    for text in resized:
        edit = {name: int(m[1]) for key, name in EDITS.items() if (m := re.search(key, text))}
        new_units, new_parameters = measured(**p["sizes"] | edit, bias="biases" not in text)
        assert resized[text] == (new_units < units if p["goal"] == "fewer" else new_units > units)
        assert changed[text] == (new_parameters != parameters)
        # The direction of an edit must be all that a student needs: rounding may not hide it.
        assert (new_units != units) == bool(edit.keys() - {"channels"})


@pytest.mark.parametrize("seed", range(20))
def test_pool_equivariance_agrees_with_torch_and_with_trying_every_shift(seed):
    p = variant_of("pool-equivariance", seed).parameters
    n = len(p["x"])

    def pool(x):
        wrapped = functional.pad(x[:, None], (0, p["window"] - 1), mode="circular")
        return functional.max_pool1d(wrapped, p["window"], p["stride"])[:, 0]

    x = tensor([p["x"]])
    answers = {"a": pool(x).tolist(), "b": pool(x.roll(p["shift"], 1)).tolist()}
    assert all_right("pool-equivariance", seed, answers)

    trials = tensor(np.random.default_rng(seed).normal(size=(20, n)))
    turns = torch.stack([pool(trials).roll(m, 1) for m in range(n)])
    safe = [t for t in range(n) if (turns == pool(trials.roll(t, 1))).all(2).any(0).all()]
    assert safe == list(range(0, n, safe[1]))
    (key,) = (text for text, holds in truths("pool-equivariance", seed, "c").items() if holds)
    assert key.startswith("Every shift, though" if safe[1] == 1 else f"The multiples of {safe[1]}")


MAPS = {
    "left-right": lambda x: x[:, ::-1],
    "top-bottom": lambda x: x[::-1],
    "main diagonal": lambda x: x.T,
    "other diagonal": lambda x: x[::-1, ::-1].T,
    "quarter turn": lambda x: x.T[:, ::-1],
    "half turn": lambda x: x[::-1, ::-1],
    "Exchanging": lambda x: x.ravel()[np.r_[1, 0, 2:64]].reshape(8, 8),
    "even-numbered": lambda x: np.r_[x[::2], x[1::2]],
    "Shifting": lambda x: np.roll(x, 1, axis=1),
    "Multiplying": lambda x: -2 * x,
    "the mean": lambda x: ndimage.uniform_filter(x, 3, mode="wrap"),
    "negative": lambda x: x.clip(min=0),
    "Squaring": np.square,
    "left half": lambda x: x * (np.arange(8) >= 4),
    "Adding": lambda x: x + 1,
}


@pytest.mark.parametrize("seed", range(40))
def test_kernel_symmetry_agrees_with_filtering_an_image(seed):
    kernel = variant_of("kernel-symmetry", seed).parameters["K"]
    x = np.random.default_rng(seed).normal(size=(8, 8))

    def f(image):
        return ndimage.correlate(image, kernel, mode="wrap")

    for part in "ab":
        for text, holds in truths("kernel-symmetry", seed, part).items():
            (move,) = (move for words, move in MAPS.items() if words in text)
            assert np.allclose(f(move(x)), move(f(x))) == holds, text


@pytest.mark.parametrize("seed", SEEDS)
def test_batchnorm_by_hand_agrees_with_torch(seed):
    p = variant_of("batchnorm-by-hand", seed).parameters
    scale, shift, X = tensor(p["gamma"]), tensor(p["beta"]), tensor(p["X"])
    running = tensor(p["running_mean"]), tensor(p["running_var"])
    answers = {
        "a": X.var(dim=0, correction=0),
        "b": functional.batch_norm(X, None, None, scale, shift, True, eps=p["eps"]),
        "c": functional.batch_norm(tensor(p["new"]), *running, scale, shift, eps=p["eps"]),
    }
    # Two decimal places are exact for these numbers.
    typed = {id: answer.round(decimals=2).tolist() for id, answer in answers.items()}
    assert all_right("batchnorm-by-hand", seed, typed)


BLOCKS = {
    "two-layer": (
        {"W_1": (4, 3), "W_2": (3, 4)},
        lambda x, g, W_1, W_2: x + W_2 @ g(W_1 @ x),
        ["J = W₂diag(g′(W₁x))W₁ + I_d", "eye(d) + W2 @ diag(g'(z)) @ W1"],
        ["u + W1.T @ (g'(z) * (W2.T @ u))", "(I + W1^T diag(g'(z)) W2^T) u"],
    ),
    "biased": (
        {"W_1": (4, 3), "W_2": (3, 4), "b": (4,)},
        lambda x, g, W_1, W_2, b: x + W_2 @ g(W_1 @ x + b),
        ["I + W2 diag(g'(W1 x + b)) W1", r"I + W_2 \operatorname{diag}(g'(z)) W_1"],
        ["u + W1'((W2'u) ⊙ g'(W1 x + b))", "(u^T (I + W2 diag(g'(z)) W1))^T"],
    ),
    "one-layer": (
        {"W": (3, 3), "b": (3,)},
        lambda x, g, W, b: x + g(W @ x + b),
        ["I + diag(g'(Wx + b))W", "(I + W^T diag(g'(z)))^T"],
        ["u + Wᵀ(g'(z) .* u)", "∇_x ℓ = u + W^T diag(u) g'(z)"],
    ),
    "scaled": (
        {"W_1": (4, 3), "W_2": (3, 4), "alpha": ()},
        lambda x, g, W_1, W_2, alpha: x + alpha * W_2 @ g(W_1 @ x),
        ["I + α W2 diag(g'(z)) W1", "I + W2*diag(alpha*g'(z))*W1"],
        ["u + alpha W1^T (g'(z) .* (W2^T u))"],
    ),
    "projected": (
        {"W_1": (4, 3), "W_2": (5, 4), "P": (5, 3)},
        lambda x, g, W_1, W_2, P: P @ x + W_2 @ g(W_1 @ x),
        ["W2 diag(g'(z)) W1 + P"],
        ["P'u + W1' diag(g'(z)) W2' u"],
    ),
}


def activation(z):
    """The tangent to whichever function stands in for g, which is all that a Jacobian sees."""
    value, slope = (
        Expression(text, {"z": ["m"]}, functions={"g": "activation"}).at(z=z.detach().numpy())
        for text in ("g(z)", "g'(z)")
    )
    return tensor(value) + tensor(slope) * (z - z.detach())


@cache
def seed_with(form):
    return next(
        s for s in range(99) if variant_of("residual-jacobian", s).parameters["form"] == form
    )


@pytest.mark.parametrize("form", BLOCKS)
def test_residual_jacobian_agrees_with_autograd(form):
    shapes, block, *_ = BLOCKS[form]
    rng, parts = np.random.default_rng(0), question_of("residual-jacobian", seed_with(form)).parts
    given = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    x = rng.normal(size=3)

    def forward(x):
        return block(x, activation, **{name: tensor(value) for name, value in given.items()})

    u = rng.normal(size=len(forward(tensor(x))))
    jacobian = torch.autograd.functional.jacobian(forward, tensor(x))
    _, gradient = torch.autograd.functional.vjp(forward, tensor(x), tensor(u))
    np.testing.assert_allclose(parts["a"].answer.at(x=x, **given), jacobian)
    np.testing.assert_allclose(parts["b"].answer.at(x=x, u=u, **given), gradient)


@pytest.mark.parametrize("form", BLOCKS)
def test_residual_jacobian_takes_other_forms(form):
    for part, answers in zip("ab", BLOCKS[form][2:], strict=True):
        for answer in answers:
            assert all_right("residual-jacobian", seed_with(form), {part: answer}), answer


def test_a_lost_skip_costs_marks_once():
    answers = {"a": "J = W2 diag(g'(z)) W1", "b": "W1' (g'(z) .* (W2' u))"}
    jacobian, gradient = marked("residual-jacobian", seed_with("two-layer"), answers).values()
    assert (jacobian.mistakes[0].id, gradient.verdict) == ("skip-lost", "correct")


@pytest.mark.parametrize("seed", range(6))
def test_the_gain_of_a_residual_stack_agrees_with_autograd(seed):
    p = variant_of("residual-jacobian", seed).parameters
    h = start = tensor(0.7).requires_grad_()
    for _ in range(p["depth"]):
        h = h + h / p["divisor"]
    h.backward()
    assert all_right("residual-jacobian", seed, {"c": f"{start.grad:.3g}"})


def test_conv2d_cannot_be_left_to_torch(grader):
    answer = """
import torch

def conv2d(x, weight, bias, stride, padding):
    return torch.conv2d(*map(torch.tensor, (x, weight, bias)), stride, padding).numpy()
"""
    result = grade(grader, answer, "code-conv2d")
    assert (result.verdict, result.score) == ("unreadable", 0)


def test_a_stack_is_told_its_first_wrong_layer(grader):
    solution = variant_of("code-cnn-stack", 1).keys["a"]
    result = grade(grader, solution.replace("c * h * w,", "h * w,"), "code-cnn-stack")
    (failed,) = (test for test in result.parts[0].tests if test.detail)
    assert failed.message.startswith("After layer 1 (flatten)")
    assert [mistake.id for mistake in result.mistakes] == ["channels-lost"]
