import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.optim.sgd import sgd

from gradrill_graders.references.optimisation import gradient_descent, newton

# The function behind torch.optim.SGD, which takes seconds less to import than the class does.
PLAIN = {"weight_decay": 0, "momentum": 0, "dampening": 0, "nesterov": False, "maximize": False}


@pytest.mark.parametrize(("shape", "steps"), [((1,), 1), ((3,), 0), ((4,), 9), ((2, 3), 40)])
def test_gradient_descent_matches_torch_and_keeps_its_start(shape, steps):
    x0 = np.random.default_rng(steps).normal(size=shape)
    x, start = torch.tensor(x0, requires_grad=True), x0.copy()
    for _ in range(steps):
        slopes = torch.autograd.grad((x**4 / 4 + x.sin()).sum(), x)
        sgd([x.data], list(slopes), [None], lr=0.1, **PLAIN)
    assert_allclose(gradient_descent(lambda x: x**3 + np.cos(x), x0, 0.1, steps), x.detach())
    assert_array_equal(x0, start)


def test_newton_solves_a_quadratic_in_one_step():
    A, minimum = np.array([[3, 1], [1, 2]]), np.array([4, -1])
    assert_allclose(newton(lambda x: A @ (x - minimum), lambda _: A, np.array([7, 7]), 1), minimum)
