"""Sequences and attention: keys checked by other means, and answers as students type them."""

from fractions import Fraction

import numpy as np
import pytest
import torch
from torch.nn.functional import nll_loss, scaled_dot_product_attention

from gradrill_graders.judging.judge import load
from tests.support import all_right, marked, question_of, source_of, variant_of

SEEDS = range(8)
CELLS = {
    "plain": lambda h, x, w, u, a: w * h + u * x,
    "input-first": lambda h, x, w, u, a: w * (h + u * x),
    "skip": lambda h, x, w, u, a: h + w * h + u * x,
    "leaky": lambda h, x, w, u, a: (1 - a) * h + a * (w * h + u * x),
}


def variable(value):
    return torch.tensor(value, dtype=torch.float64, requires_grad=True)


def through_time(form, T, **weights):
    """The gradients of h_T in h_0 and in the inputs."""
    h = start = variable(0.3)
    inputs = variable(np.linspace(-1, 2, T))
    for x in inputs:
        h = CELLS[form](h, x, **weights)
    return torch.autograd.grad(h, [start, inputs])


def rnn_parts(form, position="k"):
    parameters = {"form": form, "gain": "2", "leak": "1/2", "steps": 3, "position": position}
    return load(source_of("rnn-gradient")).question(parameters).parts


def chosen(slug, seed, part, words):
    """The id of the one option shown that contains these words."""
    (shown,) = (shown for shown in variant_of(slug, seed).parts if shown.id == part)
    (id,) = (option.id for option in shown.options if words in option.text)
    return id


@pytest.mark.parametrize("position", ["1", "2", "k"])
@pytest.mark.parametrize("form", CELLS)
def test_rnn_gradient_formulas_agree_with_autograd(form, position):
    parts, weights = rnn_parts(form, position), {"w": -0.7, "u": 1.3, "a": 0.2}
    listed = {name: value for name, value in weights.items() if name != "a" or form == "leaky"}
    in_start, in_inputs = through_time(form, 5, **weights)
    k, index = (4, {"k": 4}) if position == "k" else (int(position), {})
    np.testing.assert_allclose(parts["a"].answer.at(T=5, **listed), in_start)
    np.testing.assert_allclose(parts["b"].answer.at(T=5, **listed, **index), in_inputs[k - 1])

    h = variable(0.4)
    (slope,) = torch.autograd.grad(CELLS[form](h, 0.9, **weights).tanh(), h)
    np.testing.assert_allclose(parts["e"].answer.at(**listed, x_t=0.9, **{"h_{t-1}": 0.4}), slope)


@pytest.mark.parametrize(
    ("form", "part", "typed"),
    [
        ("plain", "a", "w**T"),
        ("plain", "b", "w^{T-k} u"),
        ("plain", "e", "w(1 - tanh(w h_{t-1} + u x_t)^2)"),
        ("plain", "e", r"(1 - \tanh^2(w h_{t-1} + u x_t)) w"),
        ("plain", "e", "w - w*h_t**2"),
        ("input-first", "b", "u w^(T-k+1)"),
        ("skip", "a", "(w+1)ᵀ"),
        ("skip", "b", "u(1+w)^T/(1+w)^k"),
        ("leaky", "a", "(1 + a(w - 1))^T"),
        ("leaky", "b", "au(aw + 1 - a)^(T-k)"),
    ],
)
def test_rnn_gradient_accepts_other_forms(form, part, typed):
    assert rnn_parts(form)[part].answer.check(typed).verdict == "correct"


@pytest.mark.parametrize("seed", SEEDS)
def test_rnn_gradient_numbers_agree_with_autograd(seed):
    p, values = (
        variant_of("rnn-gradient", seed).parameters,
        question_of("rnn-gradient", seed).values,
    )
    w = float(Fraction(values["setting"].rpartition("=")[2].strip(" $")))
    gradient, _ = through_time(p["form"], p["steps"], w=w, u=1, a=float(Fraction(p["leak"])))
    fate = "vanishes" if abs(gradient) < 1 else "explodes" if abs(gradient) > 1 else "stays"
    answers = {"c": gradient.item(), "d": chosen("rnn-gradient", seed, "d", fate)}
    assert all_right("rnn-gradient", seed, answers)


@pytest.mark.parametrize("seed", SEEDS)
def test_attention_by_hand_agrees_with_torch(seed):
    p = variant_of("attention-by-hand", seed).parameters
    q, K, V = (torch.tensor(p[name]).double() for name in ("query", "keys", "values"))
    q, scale = np.log(p["base"]) * q, len(q) ** -0.5 if p["scaled"] else 1

    def attend(values, mask=None):
        return scaled_dot_product_attention(q[None], K, values, mask, scale=scale)[0].tolist()

    answers = {
        "a": (scale * K @ q).tolist(),
        "b": attend(torch.eye(3).double()),
        "c": attend(V),
        "d": attend(V, torch.arange(1, 4)[None] != p["masked"]),
    }
    assert all_right("attention-by-hand", seed, answers)
    multiples = (scale * K @ torch.tensor(p["query"]).double()).int().tolist()
    for typed in (f"ln({p['base']}) * {multiples}", f"{tuple(multiples)} ln {p['base']}"):
        assert all_right("attention-by-hand", seed, {"a": typed})


@pytest.mark.parametrize("seed", SEEDS)
def test_attention_shapes_agree_with_torch(seed):
    p = variant_of("attention-shapes", seed).parameters
    X, Y = torch.zeros(p["T"], p["d"]), torch.zeros(p["S"], p["d"])
    to_key, to_value = (torch.nn.Linear(p["d"], p[width]) for width in ("d_k", "d_v"))
    output = scaled_dot_product_attention(to_key(X), to_key(Y), to_value(Y))
    answers = {
        "a": to_key(Y).shape,
        "b": (to_key(X) @ to_key(Y).T).shape,
        "c": output.shape,
        "d": (torch.hstack([output] * p["h"]).T @ X).shape,
        "e": (to_key(Y) @ to_key(Y).T).shape,
    }
    assert all_right("attention-shapes", seed, answers)
    symbolic = {"a": "S x d_k", "b": "T×S", "c": "(T, dv)", "d": "(h d_v, d)", "e": "S by S"}
    assert all_right("attention-shapes", seed, symbolic)


@pytest.mark.parametrize("seed", SEEDS)
def test_positional_encoding_agrees_with_complex_exponentials(seed):
    p = variant_of("positional-encoding", seed).parameters
    omega = np.geomspace(1, 1 / p["base"], p["d"] // 2, endpoint=False)
    here, later = (
        np.ravel([(z.imag, z.real) for z in np.exp(1j * omega * t)])
        for t in (p["t"], p["t"] + p["gap"])
    )
    answers = {"a": omega.tolist(), "b": here.tolist(), "c": here @ later}
    assert all_right("positional-encoding", seed, answers)
    unevaluated = ", ".join(f"{f}({w * p['t']:.6g})" for w in omega for f in ("sin", "cos"))
    rounded = f"{here.round(3) @ later.round(3):.3g}"
    assert all_right("positional-encoding", seed, {"b": unevaluated, "c": rounded})


def test_the_encoder_may_run_at_any_time_before_cross_attention():
    question = load(source_of("transformer-order")).question({"goal": "train", "encoded": False})
    order = question.parts["a"].answer
    ids = order.key_text.split(",")
    (encoder,) = (id for id in ids if "Run the encoder" in order.options[id].text)
    ids.remove(encoder)
    verdicts = [order.check(",".join([*ids[:i], encoder, *ids[i:]])).score == 1 for i in range(7)]
    assert verdicts == [True] * 5 + [False] * 2


@pytest.mark.parametrize("seed", range(4))
def test_tripos_q2_agrees_with_torch(seed):
    p = variant_of("tripos-q2", seed).parameters
    T, y = torch.tensor(p["tenths"]) / 10, torch.tensor(p["labels"]) - 1
    loss = nll_loss(T.log(), y, reduction="sum").item()
    cell = torch.nn.RNNCell(p["d"], p["H"])
    alpha = torch.tensor(p["odds"]).double().log().softmax(0)
    R, F = p["R"], p["F"]
    answers = {
        "q2-a-2": r"-\sum_{n=1}^N \log t_{n, y_n}",
        "q2-a-3": loss,
        "q2-b-i-1": f"h_t = φ(b + {F} @ x_t + {R}*h_(t-1))",
        "q2-b-i-2": sum(w.numel() for w in (cell.weight_hh, cell.weight_ih, cell.bias_ih)),
        "q2-b-ii-1": rf"\phi(\tilde {F} x_t + \tilde {R} \tilde h_{{t+1}} + \tilde b)",
        "q2-b-ii-2": "concat(hL, h̃₁)",
        "q2-b-ii-3": "M x 2H",
        "q2-c-2": "N × L",
        "q2-c-3": alpha.tolist(),
        "q2-c-4": (alpha @ torch.tensor(p["words"]).double()).tolist(),
    }
    assert all_right("tripos-q2", seed, answers)
    slip = marked("tripos-q2", seed, {"q2-a-2": "sum_i ln t_{i,y_i}", "q2-a-3": -loss})
    assert [part.verdict for part in slip.values()] == ["incorrect", "correct"]


def test_tripos_q2_has_the_papers_weights():
    weights = {}
    for part in variant_of("tripos-q2").parts:
        label = part.label.partition(".")[0]
        weights[label] = weights.get(label, 0) + part.marks
    assert weights == {"(a)": 20, "(b)(i)": 20, "(b)(ii)": 15, "(c)": 25, "(d)": 20}
