"""How results are compared, and what the student is told."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from gradrill_graders.code.calls import Call
from gradrill_graders.code.display import show_call
from gradrill_graders.judging.grader import Grader
from gradrill_graders.references.pca import pca
from tests.support import PCA, UNCENTRED_PCA, grade, pca_that, question_of, shown_failure, source_of

PERCEPTRON = question_of("code-kernel-perceptron").parts["a"].answer.solution
SHAPES = question_of("code-cnn-shapes").parts["a"].answer.solution


def returning(expression, imports=""):
    """A right PCA, whose results Q, Z and r are then returned as `expression`."""
    return (
        f"{imports}\n{PCA}\nfit = pca\ndef pca(X, k):\n"
        f"    Q, Z, r = fit(X, k)\n    return {expression}\n"
    )


@pytest.mark.parametrize(
    ("expression", "imports"),
    [
        ("[Q.tolist(), Z.tolist(), r.tolist()]", ""),
        ("(x.astype('float32') for x in (Q, Z, r))", ""),
        ("Q.astype(object), np.matrix(Z), r.astype(np.longdouble)", ""),
        ("Q + 1e-17j, Z, tuple(r)", ""),
        ("list(Q), np.asfortranarray(Z), map(Fraction, r)", "from fractions import Fraction"),
        ("torch.tensor(Q).requires_grad_(), Z, list(torch.tensor(r))", "import torch"),
        ("make_dataclass('Fit', 'abc')(Q, Z, r)", "from dataclasses import make_dataclass"),
        ("np.where(Q == 0, -0.0, Q), Z, r", ""),
        ("Q * (1 + 5e-5), Z, r * (1 - 5e-5)", ""),
    ],
)
def test_results_count_by_value(grader, expression, imports):
    assert grade(grader, returning(expression, imports)).verdict == "correct"


def test_any_basis_of_a_repeated_eigenvalue_is_right(grader):
    turned = """
        R = np.linalg.qr(np.random.randn(X.shape[1], X.shape[1]))[0]
        C = (X - X.mean(0)) @ R
        _, S, Vt = np.linalg.svd(C, full_matrices=False)
        return Vt[:k] @ R.T, C @ Vt[:k].T, (S**2 / np.sum(S**2))[:k]
    """
    assert grade(grader, pca_that(turned)).verdict == "correct"


@pytest.mark.parametrize(
    ("expression", "message", "mistake"),
    [
        (
            "Q, Z, r[:, None]",
            "explained_variance_ratio should be (1,), but is (1, 1)",
            "extra-axis",
        ),
        ("Q, Z, r[0]", "should be (1,), but is ()", None),
        ("Q, Z.squeeze(), r", "scores should be (3, 1), but is (3,)", "axis-squeezed"),
        ("(Q, Z, r) if k > 1 else None", "returned None", "no-return"),
        ("Q, Z, []", "should be (1,), but is (0,)", None),
        ("Q.T, Z, r", "components should be (1, 2), but is (2, 1)", "transposed"),
        ("Z, Q, r", "shape of components", "results-out-of-order"),
        ("Q, Z, 100 * r", "Entry [0] of explained_variance_ratio", "constant-factor"),
        ("Q, Z", "Expected 3 results", "result-count"),
        ("None", "returned None", "no-return"),
        ("{'components': Q}", "a value of type dict", None),
        ("Q, Z, [str(x) for x in r]", "a value of type str", None),
        ("[Q[0], [1]], Z, r", "different shapes", None),
        ("Q * 1j, Z, r", "complex numbers in components", None),
        ("Q, Z * np.nan, r", "a NaN in scores", None),
        ("Q, Z, r * np.inf", "an infinity in explained_variance_ratio", None),
        ("Q, iter(int, 1), r", "more than the limit of 100,000 numbers", None),
        ("0 * Q, 0 * Z, r", "not orthonormal", None),
        ("Q[[0] * k], Z[:, [0] * k], r", "not orthonormal: two rows", None),
        ("Q[::-1], Z[:, ::-1], r", "wrong order", "rising-order"),
        ("Q, -Z, r", "the scores disagree with them", "signs-disagree"),
        ("np.eye(k, X.shape[1]), (X - X.mean(0))[:, :k], r", "not principal direction 1", None),
        ("Q, Z, r * (1 + 2e-4)", "Entry [0] of explained_variance_ratio", "constant-factor"),
    ],
)
def test_the_property_that_fails_is_named(grader, expression, message, mistake):
    result = grade(grader, returning(expression))
    assert result.verdict in ("incorrect", "partial")
    assert message in result.parts[0].message
    assert [found.id for found in result.mistakes] == ([mistake] if mistake else [])
    json.dumps(asdict(result), allow_nan=False)


@pytest.mark.parametrize("examples", [False, True])
@pytest.mark.parametrize("expression", ["0, 0, 0", "k, Z, r", "Q[..., None], Z, r", "[], [], []"])
def test_no_shape_of_result_is_a_fault_of_ours(grader, expression, examples):
    assert grade(grader, returning(expression), examples=examples).verdict == "incorrect"


def test_a_failure_in_diagnosis_leaves_the_mark(grader):
    source = f"{source_of('code-pca')}\ncode.canonical = lambda *_: 1 / 0"
    result = grader.grade(source, grader.draw(source, 0), {"a": UNCENTRED_PCA}, 0)
    assert (result.verdict, result.mistakes) == ("incorrect", [])


def test_counts_are_exact_but_may_be_floats(grader):
    def counting(wrap):
        return grade(grader, SHAPES.replace("+ 1) * out_channels", wrap), "code-cnn-shapes")

    assert counting("+ 1.0) * out_channels").verdict == "correct"
    assert counting("+ 1) * out_channels + 1e-6").score == 0.7


def test_the_smallest_failure_is_shown_as_python_that_repeats_it(grader):
    result = grade(grader, UNCENTRED_PCA)
    detail, namespace = shown_failure(result).detail, {"np": np, "pca": pca}
    *setup, call = detail.call.splitlines()
    exec("\n".join(setup), namespace)
    share = eval(call, namespace).explained_variance_ratio
    assert namespace["X"].size == 6
    assert f"explained_variance_ratio = {share.round(5)}" in detail.expected
    assert detail.actual.startswith("components = ")
    assert result.mistakes[0].message.startswith("The data were not centred.")


def test_a_traceback_shows_only_the_students_lines(grader):
    answer = (
        "import numpy as np\ndef invert(A):\n"
        "    return np.linalg.inv(A)\ndef pca(X, k):\n    invert(X)"
    )
    failure = shown_failure(grade(grader, answer))
    assert failure.message.startswith("LinAlgError on line 3: ")
    assert failure.detail.traceback == "line 5: invert(X)\nline 3: return np.linalg.inv(A)"


def test_endless_recursion_gives_a_short_traceback(grader):
    failure = shown_failure(grade(grader, pca_that("pca(X, k)")))
    assert failure.message.startswith("RecursionError")
    assert failure.detail.traceback == "line 4: pca(X, k)"


def test_examples_show_what_each_call_printed(grader):
    answer = SHAPES.replace("    c, h", "    print('shape')\n    c, h")
    answer = answer.replace("    height,", "    print('count')\n    height,")
    tests = grade(grader, answer, "code-cnn-shapes", examples=True).parts[0].tests
    assert [test.detail.printed for test in tests] == ["shape\n", "count\n"]


@pytest.mark.long
def test_a_perceptron_is_told_its_first_wrong_epoch(grader):
    late = PERCEPTRON.replace("a[n] += 1", "a[n] += 1 if epoch < 2 else 2")
    result = grade(grader, late, "code-kernel-perceptron")
    assert "first goes wrong in epoch 3" in shown_failure(result).detail.astray


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("n in range(len(X))", "n in np.random.permutation(len(X))"),
        ("np.zeros(len(X))", "np.zeros(len(X)) + (next(calls) > 0)"),
    ],
)
def test_code_that_cannot_repeat_its_result_is_told_so(grader, old, new):
    answer = "calls = iter(range(999))\n" + PERCEPTRON.replace(old, new)
    result = grade(grader, answer, "code-kernel-perceptron")
    assert [mistake.id for mistake in result.mistakes] == ["unrepeatable"]


def test_each_function_gets_its_own_diagnosis(grader):
    answer = SHAPES.replace("2 * p_", "p_").replace("width + 1", "width")
    result = grade(grader, answer, "code-cnn-shapes")
    assert [mistake.id for mistake in result.mistakes] == ["one-sided-padding", "biases-lost"]


def test_a_mistake_is_recognised_in_another_style(grader):
    smallest = pca_that("""
        values, vectors = np.linalg.eig(np.cov(X.T))
        least = np.argsort(values.real)[:k]
        Q = -vectors.real.T[least]
        return Q, (X - X.mean(0)) @ Q.T, values[least] / sum(values)
    """)
    assert [mistake.id for mistake in grade(grader, smallest).mistakes] == ["smallest-variances"]


@pytest.mark.parametrize(
    "answer",
    [
        pca_that("X = X - X.mean(0) * (len(X) > 8)").replace("X - X.mean(axis=0)", "X"),
        pca_that("1 / 0"),
    ],
    ids=["fits on some cases only", "only crashes"],
)
@pytest.mark.long
def test_no_mistake_is_named_unless_it_fits_every_case(grader, answer):
    result = grade(grader, answer)
    assert result.verdict in ("incorrect", "partial")
    assert result.mistakes == []


def test_a_seed_repeats_a_grade_and_another_brings_other_cases(grader):
    first, again, other = (grade(grader, UNCENTRED_PCA, seed=seed) for seed in (4, 4, 5))
    assert first == again
    assert shown_failure(first).detail.call != shown_failure(other).detail.call


def test_a_group_worth_nothing_costs_nothing(grader):
    source = (
        f"{source_of('code-pca')}\n"
        "code.cases('Free', weight=0)(lambda _: [Call(pca, np.eye(2), 1)])"
    )
    answer = pca_that("assert X.shape != (2, 2)")
    assert grader.grade(source, grader.draw(source, 0), {"a": answer}, 0).score == 1


def warm_judges(grader):
    return list(grader.backend._idle["gradrill_graders.judging.judge"]._judges)


def test_a_stage_that_fails_leaves_the_judge_fit_for_the_next_job():
    broken = "\ncode.stages = lambda *_: [('step', Call(pca, np.ones(1), 1))]"
    with Grader() as grader:
        source = source_of("code-pca") + broken
        variant = grader.draw(source, 0)
        (judge,) = warm_judges(grader)
        assert grader.grade(source, variant, {"a": UNCENTRED_PCA}, 0).verdict == "incorrect"
        assert grader.grade(source, variant, {"a": PCA}, 0).verdict == "correct"
        assert warm_judges(grader) == [judge]


@pytest.mark.parametrize(
    "argument", [(), (1,), (1, 2), [np.eye(2), np.ones(3)], ((np.eye(2), 1.5), [np.int64(2)])]
)
def test_a_shown_call_is_python_that_repeats_it(argument):
    def f(layers):
        return 0

    seen = []
    exec(show_call(call := Call(f, argument)), {"np": np, "f": seen.append})
    assert Call(f, *seen).encoded == call.encoded
