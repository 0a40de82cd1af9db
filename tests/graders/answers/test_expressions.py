import pytest

from gradrill_graders.answers import Expression, Mistake, Symbol
from gradrill_graders.verdicts import Unreadable

SCALARS = {"x": "real", "y": "real", "n": "positive", "p": "probability", "k": "integer"}
ARRAYS = {
    "X": ["n", "d"],
    "A": ["d", "d"],
    "B": ["d", "d"],
    "y": ["n"],
    "w": ["d"],
    "v": ["d"],
    "lambda": "positive",
}


def found(check):
    return [mistake.id for mistake in check.mistakes]


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("sigmoid(-x)", "1 - sigmoid(x)"),
        ("sigmoid(x y)", "e^(xy)/(1 + e^(xy))"),
        ("sigmoid(x) sigmoid(-x)", "e^x/(1 + e^x)^2"),
        ("-softplus(x)", "log(1 - 1/(1 + e^-x))"),
        ("1 - tanh(x)^2", "4/(e^x + e^-x)^2"),
        ("sech(x)^2", "1 - tanh²x"),
        ("exp(-x^2/n)", "exp(-x^2/(2n))^2"),
        ("-(x-y)^2/(2n^2) - log(n)", "log(exp(-(x-y)^2/(2n^2))/n)"),
        ("x", "(x + 10^6) - 10^6"),
        ("0", "sin(x)^2 + cos(x)^2 - 1"),
        ("x - x", "0"),
        ("(-1)^k", "cos(pi k)"),
        ("sin(pi k)", "0"),
        ("log(x)", "log(|x|)"),
        ("max(x, y)", "(x + y + |x - y|)/2"),
        ("relu(x)", "x step(x)"),
        ("|x| |y|", "|x||y|"),
        ("abs(abs(x) - abs(y))", "||x| - |y||"),
        ("x^2 y/2", "1/2 (x^2 y)"),
        ("(1 - p^k)/(1 - p)", "1/(1-p) - p^k/(1-p)"),
        ("x/10^12", "1e-12x"),
        ("k", "k^2/k"),
    ],
)
def test_equal_scalars(key, typed):
    assert Expression(key, SCALARS).check(typed).verdict == "correct"


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("x", "x + 1e-9"),
        ("x", "1.000001x"),
        ("x/10^12", "0"),
        ("x", "max(x, -100)"),
        ("x", "min(x, 100)"),
        ("relu(x)", "min(relu(x), 6)"),
        ("relu(x)", "max(x, 0.01x)"),
        ("relu(x)", "softplus(100x)/100"),
        ("max(0, 1 - x y)", "1 - x y"),
        ("x", "sqrt(x)^2"),
        ("log(abs(1 + x))", "log(1 + x)"),
        ("log(k^2)", "2 log(k)"),
        ("log(x^2)", "2 log(x)"),
        ("sqrt(x^2 y^2)", "x y"),
        ("k", "|k|"),
        ("n", "max(n, 0.01)"),
        ("p", "min(p, 0.99)"),
        ("sigmoid(x)", "sigmoid(x) + 1e-30"),
        ("x", "(y + 1e30) - 1e30"),
        ("x", "1e30 y - 1e30 y"),
        ("x", "x/(y - y)"),
        ("0", "1e-12 x"),
        ("0", "exp(exp(exp(exp(n + 5))))"),
    ],
)
def test_unequal_scalars(key, typed):
    assert Expression(key, SCALARS).check(typed).verdict == "incorrect"


@pytest.mark.parametrize(
    ("key", "typed", "verdict"),
    [
        ("w", "inv(A'A A'A) A'A A'A w", "correct"),
        ("inv(A + v w')", "A^-1 - A^-1 v w' A^-1/(1 + w' A^-1 v)", "correct"),
        ("I", "A A^-1", "correct"),
        ("inv(A) A", "I", "correct"),
        ("X'(y - X pinv(X) y)", "0", "correct"),
        ("X' inv(X X') y", "pinv(X) y", "correct"),
        ("det(lambda A)", "lambda^d |A|", "correct"),
        ("tr(A'A)", "||A||_F^2", "correct"),
        ("A @ B", "A*B", "correct"),
        ("A .* B", "A*B", "incorrect"),
        ("(A .* B) w", "(A * B) @ w", "correct"),
        ("inv(A) B", "np.linalg.inv(A) * B", "incorrect"),
        ("A .* A", "A.^2", "correct"),
        ("w ⊙ v", "w*v", "correct"),
        ("w ⊙ v", "w v", "incorrect"),
        ("w'v", "w*v", "incorrect"),
        ("w'v A w", "A w'v w", "correct"),
        ("X w/n", "X w/d", "incorrect"),
        ("n w", "5w", "incorrect"),
        ("(n - d) w", "2w", "incorrect"),
        ("lambda I", "lambda", "incorrect"),
        ("eye(d)", "I_n", "incorrect"),
        ("X + ones(n) w'", "X + w", "correct"),
        ("A + ones(d) w'", "A + w", "incorrect"),
        ("sum(y)", r"\mathbf{1}_n^T y", "correct"),
        ("tr(A)", "sum(diag(A))", "correct"),
        ("max(abs(w))", "‖w‖_∞", "correct"),
    ],
)
def test_arrays(key, typed, verdict):
    assert Expression(key, ARRAYS).check(typed).verdict == verdict


@pytest.mark.parametrize(
    ("symbol", "key", "typed"),
    [
        (Symbol(["d", "d"], "symmetric"), "A + A'", "2A"),
        (Symbol(["d", "d"], "spd"), "|det(A)| A", "det(A) A^(1/2) A^0.5"),
        (Symbol(["d", "d"], "diagonal"), "A A", "A ⊙ A"),
        (Symbol(["n", "d"], "orthonormal"), "I", "A'A"),
        (Symbol(["n"], "orthonormal"), "1", "||A||"),
        (Symbol(["n"], "distribution"), "1", "sum(A)"),
        (Symbol(["n"], "sign"), "n", "A'A"),
        (Symbol(["n"], "binary"), "A", "A ⊙ A"),
        (Symbol(domain="negative"), "-A", "|A|"),
    ],
)
def test_an_identity_holds_only_under_its_constraint(symbol, key, typed):
    assert Expression(key, {"A": symbol}).check(typed).verdict == "correct"
    assert Expression(key, {"A": Symbol(symbol.shape)}).check(typed).verdict == "incorrect"


@pytest.mark.parametrize(
    ("symbols", "typed", "position", "cause"),
    [
        (SCALARS, "1/2n", 3, "two ways"),
        (SCALARS, "1/2 n", 4, "two ways"),
        (SCALARS, "1/x(1+x)", 3, "two ways"),
        (SCALARS, "e^-2x", 4, "two ways"),
        (SCALARS, "log p (1-y)", 6, "two ways"),
        (SCALARS, "x^1/2", 3, "two ways"),
        (SCALARS, "e^t", 2, "“t”"),
        (SCALARS, "p'", 1, "no transpose"),
        (SCALARS, "x2", 1, "operator is missing"),
        (SCALARS, "x² + z", 5, "“z”"),
        (SCALARS, r"\frac{x}{\theta}", 9, "“θ”"),
        (SCALARS, "erf(x)", 0, "“erf”"),
        (SCALARS, "x or y", 2, "one answer"),
        (SCALARS, "x, y", 3, "one expression"),
        (SCALARS, "x + y = 1", 6, "one answer"),
        (SCALARS, "x*y = 1", 4, "one answer"),
        (SCALARS, "tanh^-1(x)", 5, "after the brackets"),
        (SCALARS, "|x + 1", 0, "never closed"),
        (SCALARS, "x/0", 1, "zero"),
        (SCALARS, "x^(10^9)", 5, "too large"),
        (SCALARS, "x.__class__", 1, "“.”"),
        (SCALARS, "ln " * 200 + "x", 192, "deeply"),
        (ARRAYS, "w[0]", 1, "counting from 1"),
        (ARRAYS, "w_9", 1, "may not exist"),
        (ARRAYS, "w'Aw/w'w", 7, "two ways"),
        (ARRAYS, "tr(I)", 3, "size of I"),
        (ARRAYS, "1^T y", 1, "ones(n)"),
        (ARRAYS, "||A||_2", 5, "matrix norm"),
        (ARRAYS, "sum(w_i)^2", 8, "two ways"),
        (ARRAYS, "sum_i w", 0, "index i"),
        (ARRAYS, "sum_{i=2}^d w_i", 0, "whole index"),
        (ARRAYS, "prod_i w_i/2", 0, "two ways"),
        (ARRAYS, "w_i w_j w_k w_l", 0, "at most 3"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_unreadable(symbols, typed, position, cause):
    answer = Expression("1", symbols)
    check = answer.check(typed)
    assert (check.verdict, check.position) == ("unreadable", position)
    assert cause in check.message
    with pytest.raises(Unreadable):
        answer.preview(typed)


@pytest.mark.parametrize(
    ("key", "typed", "mistakes"),
    [
        ("X'y", "-X'y", ["wrong-sign"]),
        ("X'y", "y'X", ["transposed"]),
        ("A B", "B'A'", ["transposed"]),
        ("X'y", "X'y/2", ["constant-factor"]),
        ("lambda I", "2 lambda I_d", ["constant-factor"]),
        ("X'y/3", "0.333 X'y", ["too-few-figures"]),
        ("inv(A + lambda I) w", "inv(A + lambda) w", ["missing-identity"]),
        ("inv(A + lambda I) w", "inv(A + 2 lambda) w", []),
        ("X'y", "X y", ["wrong-shape"]),
        ("X'y", "y_i x_i", ["free-index"]),
        ("X'y", "X'y/n", []),
        ("X'y", "0", []),
        ("X'y", "w", []),
        ("2", "3", []),
    ],
)
def test_general_mistakes(key, typed, mistakes):
    check = Expression(key, ARRAYS).check(typed)
    assert (check.verdict, found(check)) == ("incorrect", mistakes)


def test_a_shape_is_explained_in_the_question_s_sizes():
    [mistake] = Expression("X'y", ARRAYS, gradient_of="w").check("Xw - y").mistakes
    assert mistake.message == (
        r"Yours is $n \times 1$; a gradient with respect to $w$ is $d \times 1$."
    )


def test_named_mistakes():
    answer = Expression("inv(X'X) X'y", ARRAYS)
    mistakes = [
        Mistake("fitted", "X inv(X'X) X'y", "Those are the fitted values."),
        Mistake("swapped", "inv(X X') X'y", "The product is the wrong way round."),
        Mistake("no-inverse", "X'X X'y", "Invert."),
    ]
    for mistake in mistakes:
        assert found(answer.check(answer.wrong_text(mistake), mistakes)) == [mistake.id]
    assert found(answer.check("X pinv(X) y", mistakes)) == ["fitted"]
    assert found(answer.check("(XXᵀ)⁻¹Xᵀy", mistakes)) == ["swapped"]
    with pytest.raises(ValueError, match="typo"):
        answer.wrong_text(Mistake("typo", "Z y", ""))


@pytest.mark.parametrize(
    ("options", "right", "wrong"),
    [
        ({"up_to_factor": True}, "3n x^2", ["x^2", "-n x^2", "n |x|"]),
        ({"up_to_factor": ["x"]}, "x^2", ["y x^2", "x^2 + 1", "0"]),
        ({"up_to_constant": True}, "n x^2 - 7e7", ["n x^2 + y", "2n x^2"]),
        ({"up_to_constant": ["x"]}, "n x^2 + ln n + C", ["x^2", "n x^2 + x", "C"]),
    ],
)
def test_freedoms(options, right, wrong):
    answer = Expression("n x^2", SCALARS, **options)
    assert answer.check(right).verdict == "correct"
    assert {answer.check(typed).verdict for typed in wrong} == {"incorrect"}


def test_a_function_can_be_defined_by_a_formula():
    functions = {"g": "tanh", "g'": "1 - tanh(x)^2"}
    answer = Expression("g'(A w)", ARRAYS, functions=functions)
    assert answer.check("sech(Aw)^2").verdict == "correct"
    assert answer.check("1 - g(Aw)⊙g(Aw)").verdict == "correct"
    assert answer.check("g(Aw)").verdict == "incorrect"


def test_an_earlier_answer_can_be_carried_forward():
    slip = Expression("X'(y - Xw)", ARRAYS).value(r"\nabla L = \sum_i (w^Tx_i - y_i) x_i")
    spliced = Expression(f"w + lambda ({slip})", ARRAYS)
    defined = Expression("w + lambda g", {**ARRAYS, "g": Symbol(equals=slip)})
    for later in (spliced, defined):
        assert later.check("w - λX'(y - Xw)").verdict == "correct"
        assert later.check("w + λX'(y - Xw)").verdict == "incorrect"


@pytest.mark.parametrize(
    ("key", "trivial"),
    [("0", True), ("2I", True), ("w - w", True), ("A inv(A)", True), ("n", False), ("w", False)],
)
def test_trivial(key, trivial):
    assert Expression(key, ARRAYS).trivial == trivial


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("(X'X+lambda I)^-1", r"\left(X^{\top} X + \lambda I\right)^{-1}"),
        ("1/2 w'w", r"\frac{1}{2} w^{\top} w"),
        ("w*v", r"w \odot v"),
        ("Σ y_i x_i", r"\sum_{i=1}^{n} y_{i} x_{i}"),
        ("X y", "X y"),
        ("2./A", r"2 \oslash A"),
        ("w - (v - w)", r"w - \left(v - w\right)"),
    ],
)
def test_the_preview_does_not_depend_on_the_key(typed, shown):
    assert Expression("1", ARRAYS).preview(typed) == shown
    assert Expression("inv(X X')", ARRAYS).preview(typed) == shown


def test_the_symbols_are_listed_without_their_definitions():
    symbols = {
        "X": ["n", "d"],
        "t": Symbol(["n"], "sign"),
        "lambda": "positive",
        "what": Symbol(equals="X't"),
    }
    shown = Expression("what", symbols, functions={"s": "sigmoid"}).symbols_shown
    assert [(symbol.text, symbol.latex, symbol.description) for symbol in shown] == [
        ("X", "X", "n×d matrix"),
        ("t", "t", "vector of length n, entries ±1"),
        ("lambda", r"\lambda", "positive"),
        ("what", r"\hat{w}", "vector of length d"),
        ("x_i", "x_{i}", "row i of X, as a column"),
        ("n", "n", "size"),
        ("d", "d", "size"),
        ("s(…)", r"s(\cdot)", "sigmoid"),
    ]


@pytest.mark.parametrize(
    ("key", "symbols", "options", "cause"),
    [
        ("z", SCALARS, {}, "unreadable"),
        (3, SCALARS, {}, "must be text"),
        ("X y", ARRAYS, {}, "do not fit"),
        ("log(-n)", SCALARS, {}, "undefined"),
        ("x", {"x": "complex"}, {}, "Choose from"),
        ("x", {"x": ["a", "b", "c"]}, {}, "at most two"),
        ("x", {"x": [0]}, {}, "not a size"),
        ("x", {"x": Symbol(["n", "d"], "spd")}, {}, "square"),
        ("x", {"x": Symbol(equals="x")}, {}, "definition of x"),
        ("1", {"a+b": "real"}, {}, "cannot be a name"),
        ("1", {"W1": "real", "W_1": "real"}, {}, "both typed"),
        ("1", {}, {"functions": {"g": "wiggle"}}, "function g"),
        ("x", SCALARS, {"up_to_factor": ["z"]}, "variable z"),
        ("y", ARRAYS, {"gradient_of": "w"}, "shape"),
    ],
)
def test_bad_declarations(key, symbols, options, cause):
    with pytest.raises(ValueError, match=cause):
        Expression(key, symbols, **options)
