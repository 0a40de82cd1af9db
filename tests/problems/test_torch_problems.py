"""What the problems that take PyTorch must refuse, beyond their own named mistakes."""

import numpy as np
import pytest
import torch

from gradrill_graders.judging.judge import load
from tests.support import grade, source_of, variant_of

SLUG = "torch-autograd-function"


def solution_of(slug, seed=1):
    return variant_of(slug, seed).keys["a"]


@pytest.mark.parametrize("form", ["gate", "shift", "stretch"])
@pytest.mark.parametrize("curve", ["tanh", "sine", "softplus", "bump"])
@pytest.mark.parametrize("per_row", [False, True])
def test_every_operation_agrees_with_finite_differences(form, curve, per_row):
    parameters = variant_of(SLUG).parameters | {"form": form, "curve": curve, "per_row": per_row}
    code = load(source_of(SLUG)).question(parameters).parts["a"].answer
    (example,) = code.examples
    names = {}
    exec(code.solution, names)
    exec(code.harness, names)
    inputs = [torch.tensor(array, requires_grad=True) for array in example.arguments[:2]]
    assert torch.autograd.gradcheck(names["Op"].apply, inputs)
    for found, wanted in zip(names["run"](*example.arguments), example.expected, strict=True):
        np.testing.assert_allclose(found.detach(), wanted, atol=1e-12, strict=True)


@pytest.mark.parametrize(
    "shortcut",
    [
        "return torch.autograd.grad(op(x, w), (x, w), grad_y)",
        "op(x, w).backward(grad_y); return x.grad, w.grad",
        "return torch.autograd.functional.vjp(op, (x, w), grad_y)[1]",
        "return torch.func.grad(lambda x, w: (op(x, w) * grad_y).sum(), (0, 1))(x, w)",
        "return torch.func.jacrev(lambda x, w: (op(x, w) * grad_y).sum(), (0, 1))(x, w)",
        "return torch.func.jacfwd(lambda x, w: (op(x, w) * grad_y).sum(), (0, 1))(x, w)",
    ],
)
def test_a_backward_that_calls_autograd_is_refused(grader, shortcut):
    answer = f"""
import torch

def op(x, w):
    return x * torch.tanh(w * x)

class Op(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, w):
        ctx.save_for_backward(x, w)
        return op(x, w)

    @staticmethod
    def backward(ctx, grad_y):
        x, w = (tensor.detach().requires_grad_() for tensor in ctx.saved_tensors)
        with torch.enable_grad():
            {shortcut}
"""
    (part,) = grade(grader, answer, SLUG).parts
    assert (part.score, [found.id for found in part.mistakes]) == (0, ["autograd-called"])


@pytest.mark.parametrize(
    "shortcut",
    [
        "torch.nn.MultiheadAttention(2, 1)",
        "torch.ops.aten.scaled_dot_product_attention(Q, K, V, is_causal=True)",
        "torch.nn.TransformerEncoderLayer(1, 1)(torch.ones(1, 1))",
    ],
)
def test_torchs_own_attention_is_refused(grader, shortcut):
    answer = solution_of("torch-self-attention").replace("weights @ V", shortcut)
    (part,) = grade(grader, answer, "torch-self-attention", examples=True).parts
    assert "is not allowed here" in part.message


@pytest.mark.parametrize(
    ("slug", "old", "new", "message"),
    [
        ("torch-cnn-module", "stride=1,", "stride=1, bias=False,", "a weight and a bias"),
        ("torch-residual-block", "(c_mid, c_out,", "(c_mid, c_mid,", "should have the shapes"),
        ("torch-self-attention", "weights @ V", "(weights @ V)[0]", "(1, 3, 2), not (3, 2)"),
    ],
)
def test_wrong_shapes_are_explained(grader, slug, old, new, message):
    (part,) = grade(grader, solution_of(slug).replace(old, new), slug, examples=True).parts
    assert message in part.message
