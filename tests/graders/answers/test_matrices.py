import numpy as np
import pytest

from gradrill_graders.answers import Matrix, Mistake

SQUARE = [[1, -2], [0.5, 4]]
VECTOR = [1, -2, 0.5]


@pytest.mark.parametrize(
    "typed",
    [
        "[[ 1.  -2. ]\n [ 0.5  4. ]]",
        "[[1 -2] [.5 4]]",
        "array([[ 1. , -2. ],\n       [ 0.5,  4. ]], dtype=float32)",
        "tensor([[ 1.0000e+00, -2.0000e+00],\n        [ 5.0000e-01,  4.0000e+00]], device='cpu')",
        "np.array([[1, -2], [1/2, 4]], dtype=np.float64)",
        "[[np.float64(1.0), np.float64(-2.0)], [np.float64(0.5), np.int64(4)]]",
        "Matrix([[1, -2], [1/2, 4]])",
        "A =\n\n    1.0000   -2.0000\n    0.5000    4.0000\n",
        "1.0e+03 *\n\n    0.0010   -0.0020\n    0.0005    0.0040",
        "A = [1 -2; 0.5 4];",
        "1 -2; 1/2 4",
        "1, -2\n0.5, 4",
        "1\t-2\n0,5\t4",
        "[1 -2\n0.5 4]",
        "[1 -2]\n[0.5 4]",
        "[1, -2], [0.5, 4]",
        "((1, -2), (0.5, 4))",
        "(1 -2; 0.5 4)",
        "{{1, -2}, {0.5, 4}}",
        "[[1, -2], [0.5, 4],]",
        "[[1, -2]; [0.5, 4]]",
        "[[1; 0.5], [-2; 4]]",
        "[3 - 2, -2; 2^-1, 2 * 2]",
        "[3 - 2 -2; 2^-1 sqrt(16)]",
        "[1 (-2); (1/2) (2)(2)]",
        "⎡1 −2⎤\n⎣½ 4⎦",
        "[1 0.5; -2 4]'",
        "np.array([[1, 0.5], [-2, 4]]).T",
        "1/2 [2 -4; 1 8]",
        "1/2[[2, -4], [1, 8]]",
        "0.5 * [2 -4; 1 8]",
        "-[-1 2; -0.5 -4]",
        "[2 -4; 1 8] / 2",
        r"$\begin{pmatrix} 1 & -2 \\ \tfrac{1}{2} & 2 \sqrt{4} \\ \end{pmatrix}$",
        "\\left[\\begin{array}{cc}\n1 & -2 \\\\\n0{,}5 & 4\n\\end{array}\\right]",
        r"\frac12 \left( \begin{matrix} 2 & -4 \\[2pt] 1 & 8 \end{matrix} \right)",
    ],
)
def test_ways_to_type_a_matrix(typed):
    np.testing.assert_allclose(Matrix(SQUARE).value(typed), SQUARE)


@pytest.mark.parametrize(
    "typed",
    [
        "1 -2 0.5",
        "1\n-2\n0.5",
        "[1; -2; 0.5]",
        "(1 -2 0.5)",
        "1,-2,0.5",
        "[[1, -2, 0.5]]",
        "[1,-2,.5,]",
        "(1, -2, ½)ᵀ",
        "w = (1, -2, 0.5)^T",
        r"[1, -2, 0.5]^\top",
        "[[ 1. ]\n [-2. ]\n [ 0.5]]",
        "(2, -4, 1)/2",
        "1/2 (2, -4, 1)",
        "(1/2)(2, -4, 1)",
        "⟨1, -2, 0.5⟩",
        "<1, -2, 0.5>",
        r"\begin{bmatrix}1\\-2\\0.5\end{bmatrix}",
        "[100% -200% 50%]",
        "[ln e, -2, 1/2]",
    ],
)
def test_ways_to_type_a_vector(typed):
    np.testing.assert_allclose(Matrix(VECTOR).value(typed), VECTOR, strict=True)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("1 234 567", [[1, 234, 567]]),
        ("1\t234\n5\t678", [[1, 234], [5, 678]]),
        ("1 234\t5", [[1, 234, 5]]),
        ("[1,234]", [[1, 234]]),
        ("[1 +2]", [[1, 2]]),
        ("[1 ½]", [[1, 0.5]]),
        ("[1 + 2]", [[3]]),
        ("diag(1, 2)", [[1, 0], [0, 2]]),
        ("np.diag([1, 2])", [[1, 0], [0, 2]]),
        ("2I_2", [[2, 0], [0, 2]]),
        ("2 eye(2)", [[2, 0], [0, 2]]),
        ("np.zeros((1, 2))", [[0, 0]]),
    ],
)
def test_what_separates_entries(typed, value):
    np.testing.assert_array_equal(Matrix(SQUARE).value(typed), value)


@pytest.mark.parametrize(
    "typed",
    [
        "[]",
        "[1 2; 3]",
        "1 2\n3",
        "[1 2;; 3 4]",
        "[,1]",
        "1\t\t2",
        "[1 -2, 3 -4]",
        "[1,000, 2]",
        "I",
        "[[[1, 2], [3, 4]]]",
        "[[[1, 2]], [[3, 4]]]",
        "[1, 2, ..., 9]",
        "[1 2; 3 x]",
        "[1 2; 3 4",
        "[1 2)",
        "[1 2; 3 4] and more",
        "[1 2; 3 4] 5",
        "[1 2][3 4]",
        "[1, inf]",
        "eye(10^9)",
        "zeros(99, 99)",
        "[1, [2, 3]]",
        "[[1, 2], 3]",
        r"\begin{bmatrix}1 & 2",
        "[" + "1 " * 1500 + "]",
    ],
    ids=lambda typed: typed[:30],
)
def test_unreadable(typed):
    check = Matrix(SQUARE).check(typed)
    assert check.verdict == "unreadable"
    assert 0 <= check.position <= len(typed)


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (Matrix([[1], [2]]), ["[1; 2]", "[1 2]'"], ["[1 2]"]),
        (Matrix([1, 2, 3, 4]), ["1 2 3 4"], ["[1 2; 3 4]", "1"]),
        (Matrix([1000, 2], exact=True), ["1000 2"], ["1001 2"]),
        (Matrix([0.6, -0.8], up_to_sign=True), ["-.6 .8"], [".6 .8", "3 -4"]),
        (
            Matrix([0.6, -0.8, 0], up_to_scale=True),
            ["-3 4 0", "3e-9 -4e-9 0"],
            ["0 0 0", "3 4 0", "3 -4 .01"],
        ),
        (Matrix([1, 1], up_to_scale=True), ["0.707 0.707"], ["100 101", "1 0"]),
        (Matrix([1.0549, 9], up_to_scale=True), ["0.105 0.9"], ["0.107 0.9"]),
        (Matrix([3, 1, 1], up_to_order=True), ["1 3 1"], ["1 3 3"]),
        (Matrix([3, -1], up_to_order=True, up_to_sign=True), ["1 -3", "-3 1"], ["1 3"]),
        (Matrix([[1, 2], [3, 4]], up_to_order=True), ["3 4; 1 2"], ["2 1; 4 3", "1 2; 1 2"]),
        (Matrix([[1, 2], [3, 4]], up_to_sign=True), ["-1 -2; -3 -4"], ["-1 2; -3 4"]),
        (Matrix([[1, 2], [3, 4]], up_to_sign=True, each="column"), ["-1 2; -3 4"], ["-1 -2; 3 4"]),
        (
            Matrix([[1, 2], [3, 4]], up_to_scale=True, up_to_order=True, each="row"),
            ["6 8; -1 -2"],
            ["1 2; 2 4"],
        ),
        (
            Matrix([[1, 0], [1.0015, 0]], up_to_order=True),
            ["1.0008 0; 0.9995 0"],
            ["0.9995 0; 0.9995 0"],
        ),
        (
            Matrix([1, -1], accept=lambda v: v.any() and v.sum() == 0),
            ["-5 5"],
            ["0 0", "1 2", "1 -1 0"],
        ),
    ],
)
def test_freedoms(answer, right, wrong):
    assert [answer.check(typed).verdict for typed in right] == ["correct"] * len(right)
    assert [answer.check(typed).verdict for typed in wrong] == ["incorrect"] * len(wrong)


@pytest.mark.parametrize(
    ("key", "typed", "found"),
    [
        (SQUARE, "1 .5; -2 4", ["transposed"]),
        (SQUARE, "-1 2; -.5 -4", ["wrong-sign"]),
        (SQUARE, "2 -4; 1 8", ["constant-factor"]),
        (SQUARE, "1 -2", ["wrong-shape"]),
        (SQUARE, "1 -2; 1 4", ["wrong-entry"]),
        ([2 / 3, 1], "0.67 1", ["too-few-figures"]),
        ([0, 3], "0 7", ["wrong-entry"]),
        ([0, 3], "1 7", []),
        ([0.080657, 0.120985, 0.120985], "0.0807, 0.121, 0.120", ["wrong-entry"]),
        ([0.080657, 0.120985, 0.120985], "0.0807, 0.121, 0.12", ["too-few-figures"]),
        ([0.080657, 0.120985, 0.120985], "0.0807, 0.121, 3/25", ["wrong-entry"]),
    ],
)
def test_general_mistakes(key, typed, found):
    assert [mistake.id for mistake in Matrix(key).check(typed).mistakes] == found


@pytest.mark.parametrize(
    ("answer", "typed", "message"),
    [
        (Matrix(SQUARE), "1 -2; 7 4", "Check row 2, column 1. The rest is right."),
        (Matrix([1, 2, 3, 4]), "1 7 3 7", "Check entry 2 and entry 4. The rest is right."),
        (Matrix([1, 2, 3], up_to_sign=True), "-1 -2 3", "Check entry 3. The rest is right."),
        (Matrix([1, 2], up_to_sign=True), "1 -2", None),
        (Matrix([1, 2, 3], up_to_order=True), "1 2 7", None),
        (Matrix([1, 2, 3], up_to_scale=True), "1 2 7", None),
    ],
)
def test_a_wrong_entry_is_pointed_out_if_it_is_certainly_the_one(answer, typed, message):
    assert [mistake.message for mistake in answer.check(typed).mistakes] == [message] * bool(
        message
    )


def test_a_mistake_has_the_freedoms_of_the_key():
    answer = Matrix([0.6, 0.8], up_to_sign=True)
    smallest = Mistake("smallest", np.array([-0.8, 0.6]), "That is the smallest eigenvalue's.")
    assert answer.check("0.8, -0.6", [smallest]).mistakes[0].id == "smallest"
    assert answer.check(answer.wrong_text(smallest), [smallest]).mistakes[0].id == "smallest"


def test_the_preview_does_not_depend_on_the_key():
    shown = r"\begin{bmatrix} 1 & \frac{1}{2} \end{bmatrix}"
    assert Matrix(VECTOR).preview("1 1/2") == Matrix(SQUARE).preview("1 1/2") == shown


@pytest.mark.parametrize("shape", [(8,), (27,), (2, 9), (3, 3)])
def test_what_numpy_prints_reads_back_however_it_wraps(shape):
    key = np.random.default_rng(1).standard_normal(shape)
    for typed in (str(key), repr(key), str(key * 1e-9) + "*1e9", str(key.tolist())):
        assert Matrix(key).check(typed).verdict == "correct"


def test_the_largest_key_can_be_typed():
    key = -np.random.default_rng(0).random((150, 1)) * 1e-7
    answer = Matrix(key, tolerance=0)
    assert answer.check(answer.key_text).verdict == "correct"


@pytest.mark.parametrize(
    "key", [[], 3, [[1, 2], [3]], [1, np.nan], np.ones((2, 2, 2)), np.ones((20, 20))]
)
def test_bad_keys(key):
    with pytest.raises(ValueError, match="key"):
        Matrix(key)
