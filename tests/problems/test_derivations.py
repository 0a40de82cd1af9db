"""The key of each derivation, against autograd or SciPy on the model as its statement gives it."""

import numpy as np
import pytest
import torch
from scipy import optimize, stats
from sklearn.linear_model import LinearRegression, Ridge
from torch.autograd.functional import hessian, jacobian
from torch.distributions import Bernoulli, Poisson
from torch.nn import functional

from gradrill_graders.answers import Expression, Working
from gradrill_problems import built_in
from tests.support import question_of, variant_of

ORACLES = {}


def oracle(slug):
    """It takes the parameters, and yields a part, values for its symbols and the right answer."""
    return lambda function: ORACLES.setdefault(slug, function)


def normal(*shapes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator, dtype=torch.float64) for shape in shapes]


def least(function, low=1e-3, high=50):
    options = {"xatol": 1e-10}
    return optimize.minimize_scalar(function, bounds=(low, high), options=options).x


@oracle("derive-quadratic-gradient")
def _(a, b):
    A, x, u = normal((3, 3), 3, 3)
    yield "a", {"A": A, "x": x, "u": u}, jacobian(lambda x: a * x @ A @ x - b * u @ A @ x, x)


@oracle("derive-best-average")
def _(m, k):
    def variance(t):
        return np.square([t / m] * m + [(1 - t) / k] * k) @ ([2] * m + [5] * k)

    yield "a", {"u": 2, "v": 5}, least(variance)


@oracle("derive-ridge")
def _(c, m):
    X, y, centre = (t.numpy() for t in normal((5, 3), 5, 3))
    fit = Ridge(c, fit_intercept=False).fit(X, y - X @ centre)
    yield "a", {"X": X, "y": y, m: centre}, centre + fit.coef_


@oracle("derive-mle")
def _(family, k, r):
    x = np.array([0.4, 0.9, 1.3])

    def loss(rate):
        weibull = family == "Weibull"
        law = stats.weibull_min(k, scale=rate ** (-1 / k)) if weibull else stats.lomax(rate, 0, k)
        return -law.logpdf(x).sum()

    yield "a", {"x": x}, least(loss)


@oracle("derive-sigmoid-slope")
def _(a, b):
    (x,) = normal(())
    yield "a", {"z": x}, jacobian(torch.sigmoid, x)
    yield "b", {"p": torch.sigmoid(a * x - b)}, jacobian(lambda x: torch.sigmoid(a * x - b), x)


@oracle("derive-decision-threshold")
def _(v, k):
    def lead(x):
        return stats.norm.logpdf(x, 3, v**0.5) - stats.norm.logpdf(x, -1, v**0.5) - np.log(k)

    yield "a", {"a": -1, "b": 3}, optimize.brentq(lead, -50, 50)


@oracle("derive-softmax-gradient")
def _(T, y):
    z, scores = normal(4, 4)
    targets = scores.softmax(0)
    yield "a", {"z": z, y: targets}, jacobian(lambda z: functional.cross_entropy(z / T, targets), z)


@oracle("derive-backprop")
def _(c, v):
    x, W, b, out, y = normal(2, (3, 2), 3, 3, ())
    gradient = jacobian(lambda W: c * (out @ torch.tanh(W @ x + b) - y) ** 2, W)
    yield "a", {"x": x, "W": W, "b": b, v: out, "y": y}, gradient


@oracle("derive-filter-gradient")
def _(x, t):
    def loss(filter):
        outputs = functional.conv1d(torch.tensor([[*x, 0]]).double(), filter[None, None])
        return (outputs - torch.tensor(t)).square().sum() / 2

    (filter,) = normal(2)
    yield "a", {"a": filter[0], "b": filter[1]}, jacobian(loss, filter)[0]


@oracle("derive-residual-gradient")
def _(c, V):
    x, t, W, out = normal(2, 2, (3, 2), (2, 3))
    g = Expression("g(z)", {"z": ["H"]}, functions={"g": "activation"})  # stands for any

    def loss(x):
        return np.sum((x + out.numpy() @ g.at(z=W.numpy() @ x) / c - t.numpy()) ** 2) / 2

    gradient = optimize.approx_fprime(x.numpy(), loss)
    yield "a", {"x": x, "t": t, "W": W, V: out}, gradient


@oracle("derive-attention-gradient")
def _(c, h):
    K, q, v = normal((4, 3), 3, 4)
    yield "a", {"K": K, "q": q, "v": v}, jacobian(lambda q: (K @ q / c).softmax(0) @ v, q)


@oracle("derive-projected-variance")
def _(a, b):
    X, w = normal((5, 3), 3)
    yield "a", {"X": X, "w": w}, (a * X @ w + b).var(correction=0)


@oracle("derive-tsne-force")
def _(c, C):
    X, y, scores = normal((4, 2), 2, 4)
    p = scores.softmax(0)

    def loss(y):
        log_q = (-(c + (y - X).square().sum(1)).log()).log_softmax(0)
        return functional.kl_div(log_q, p, reduction="sum")

    yield "a", {"X": X, "y": y, "p": p}, jacobian(loss, y)


@oracle("derive-m-step")
def _(mean, r):
    x, shares = mean + np.array([-1, 0.5, 3]), np.array([0.2, 0.9, 0.5])
    yield "a", {"x": x, r: shares}, least(lambda v: -shares @ stats.norm.logpdf(x, mean, v**0.5))


def least_lagrangian(c, margin):
    X, t, a = normal((3, 2))[0].numpy(), np.array([1, -1, 1]), np.array([0.5, 2, 1])
    best = optimize.minimize(lambda w: c * w @ w - a @ (t * (X @ w) - margin), [0, 0], tol=1e-9)
    return X, t, a, best


@oracle("derive-svm-dual")
def _(c, margin):
    X, t, a, best = least_lagrangian(c, margin)
    yield "a", {"X": X, "t": t, "a": a}, best.fun


@oracle("tripos-q1-written")
def _(letter, d):
    (X, w), y = normal((4, 3), 3), torch.tensor([0, 1, 1, 0]).double()

    def L(w):
        return Bernoulli(logits=X @ w).log_prob(y).sum()

    given = {"X": X, "y": y, letter: w}
    yield "b-i-1", given, jacobian(L, w)
    yield "b-ii-1", given, hessian(L, w)
    yield "c-1", given | {"lambda": -0.3}, hessian(lambda w: L(w) - 0.3 * w @ w, w)


def auxiliary(letter):
    U, a, scores = normal((4, 2), 2, 3)
    seen, gamma = [0, 2, 2], scores.sigmoid()
    given = {"F": U[seen], "gamma": gamma, letter: a}
    return U, a, given, lambda a: gamma @ (U @ a).log_softmax(0)[seen]


@oracle("tripos-q3")
def _(letter, **_):
    U, a, given, Q = auxiliary(letter)
    yield "q3-c-ii-1", given | {"Z": (U @ a).exp().sum()}, Q(a)
    yield "q3-a-1", {"F": U, letter: a}, (U @ a).logsumexp(0).exp()
    yield "q3-c-i-1", *exponential_mixture()


def exponential_mixture():
    x, rates, c = np.array([0.3, 1, 2]), np.array([0.5, 3]), np.array([0.2, 0.8])
    given = {"F": x[:, None], "A": -rates[:, None], "c": c, "Z": 1 / rates}
    return given, np.log(stats.expon.pdf(x[:, None], scale=1 / rates) @ c).sum()


@oracle("tripos-q3-written")
def _(letter, M):
    U, a, given, Q = auxiliary(letter)
    yield "b-2", {"mu": [0.5, 0.2]}, 1 / stats.expon.pdf(0, scale=-1 / np.log([0.5, 0.2])).prod()
    yield "c-i", *exponential_mixture()
    yield "c-ii-1", given | {"Z": (U @ a).exp().sum()}, Q(a)
    yield "c-iii-1", given | {"U": U}, jacobian(Q, a)


@oracle("tripos-q4-written")
def _(letter, degree):
    X, t, a, best = least_lagrangian(0.5, 1)
    yield "b-ii", {"X": X, "t": t, letter: a, "w": best.x}, best.fun
    yield "b-iii", {"X": X, "t": t, letter: a}, best.x


@oracle("written-noisy-sensors")
def _(times, c):
    X, y, w, r = (t.numpy() for t in normal((5, 2), 5, 2, 5))
    given = {"X": X, "y": y, "r": (r := np.exp(r)), "v": 0.7}
    yield "b-i", given, LinearRegression(fit_intercept=False).fit(X, y, r).coef_
    yield (
        "b-ii",
        given | {"w": w},
        least(lambda v: -stats.norm.logpdf(y, X @ w, (v / r) ** 0.5).sum()),
    )
    yield "c-i", given, Ridge(c, fit_intercept=False).fit(X, y, r / 0.7).coef_


@oracle("written-deep-network")
def _(C, layers, g):
    x, upstream = normal(5, 5)

    def loss(x):
        return (
            upstream @ functional.batch_norm(x[:, None], None, None, training=True, eps=0.1)[:, 0]
        )

    given = {"x": x, "epsilon": 0.1}
    yield "b-i", given, jacobian(lambda x: (x.var(correction=0) + 0.1).sqrt(), x)
    yield "b-ii", given | {g: upstream}, jacobian(loss, x)


@oracle("written-two-views-of-pca")
def _(largest, z):
    X, w = normal((5, 3), 3)
    X = X - X.mean(0)
    scores, errors, *_ = np.linalg.lstsq(w[:, None], X.T)
    yield "a-i", {"p": X[0], "w": w}, scores[0, 0]
    yield "a-ii", {"X": X, "w": w}, errors.mean()
    yield "b-i", {"X": X, "w": w}, jacobian(lambda w: (X @ w / w.norm()).var(correction=0), w)


@oracle("written-mixture-of-counts")
def _(T, k):
    x, r = np.array([1.0, 4, 9]), np.array([0.1, 0.6, 0.8])

    def L(a):
        worn, sound = (Poisson(T * rate).log_prob(torch.tensor(x)).exp() for rate in (a, 0.5))
        return (0.3 * worn + 0.7 * sound).log().sum()

    def J(c):
        return (
            r.sum() * np.log(c) + (1 - r).sum() * np.log(1 - c) + stats.beta.logpdf(c, k + 1, k + 1)
        )

    given = {"x": x, "a": 2, "b": 0.5, "c": 0.3}
    yield "b", given, jacobian(L, torch.tensor(2.0).double())
    yield "c-i", given | {"r": r}, least(lambda b: -(1 - r) @ stats.poisson.logpmf(x, T * b))
    yield "c-ii", given | {"r": r}, least(lambda c: -J(c), high=0.999)


@pytest.mark.parametrize("slug", ORACLES)
def test_its_keys_agree_with_an_oracle(slug):
    for seed in range(4) if slug == "derive-mle" else [0]:
        parts = question_of(slug, seed).parts
        for id, given, expected in ORACLES[slug](**variant_of(slug, seed).parameters):
            if isinstance(answer := parts[id].answer, Working) and answer.task.solution:
                given = {answer.find: np.full(np.shape(expected), 0.5)} | given
            value = answer.at(**{name: np.asarray(v) for name, v in given.items()})
            np.testing.assert_allclose(value, expected, rtol=1e-5, atol=1e-7, err_msg=id)


@pytest.mark.long
def test_every_derivation_has_an_oracle():
    for slug in built_in():
        parts = question_of(slug).parts
        if ids := {id for id, part in parts.items() if isinstance(part.answer, Working)}:
            assert ids <= {id for id, *_ in ORACLES[slug](**variant_of(slug).parameters)}
