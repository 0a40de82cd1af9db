import numpy as np
import pytest

from gradrill_graders.answers import Mistake, Shape

READINGS = {
    (32, 10): [
        "32 x 10",
        "32X10",
        "[32][10]",
        "32 by 10",
        "32-by-10",
        "32*10",
        "32 10",
        "[32 10]",
        "[32, 10]",
        "(32x10)",
        "(32, 10,)",
        "shape = (32, 10)",
        "(32, 10).",
        r"$32\times10$",
        r"\mathbb{R}^{32 \times 10}",
        "ℝ³²ˣ¹⁰",
        "（３２，１０）",
        "(2^5, 2*5)",
        "(32.0, 10)",
        "32 x 2*5",
        "(32, 2x5)",
        "(floor((65-3)/2)+1, 10)",
        "(max(32,1), 10)",
        "TensorShape([32, 10])",
        "(32) x (10)",
        r"\left(32,\ 10\right)",
    ],
    (400,): ["400", "(400)", "[400]", "(16*5*5,)", "400,", "(24-4)*20"],
    (64, 128, 128): ["64,128,128"],
    (): ["()", "[]", "scalar"],
}


@pytest.mark.parametrize(("key", "typed"), [(k, t) for k, texts in READINGS.items() for t in texts])
def test_reading(key, typed):
    assert Shape([1]).value(typed) == key


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "(,)",
        "32 x",
        "x 10",
        "(32, 10",
        "(32, 10]",
        "(-1, 10)",
        "(13.5, 10)",
        "(None, 10)",
        "(32, 1e99)",
        "sum(cosh([1e200, 2]_i))",
        "(32, 1,024)",
        "1,024",
        "32 x 4,096",
        "(32, 10) or (10, 32)",
        "((1, 2), 3)",
        "1," * 20,
        "(32, 10) (10, 32)",
    ],
)
def test_unreadable(typed):
    check = Shape([32, 10]).check(typed)
    assert check.verdict == "unreadable"
    assert 0 <= check.position <= len(typed)


def test_named_sizes():
    answer = Shape(["T", "2H"], symbols=["T", "H", "d_v"])
    for typed in ("T x 2H", "Tx2H", "(T, H + H)", r"T \times 2H", answer.key_text):
        assert answer.check(typed).verdict == "correct"
    for typed in ("T x H", "(T, dv)", "(3, 4)"):
        assert answer.check(typed).verdict == "incorrect"
    assert answer.check("2H x T").mistakes[0].id == "transposed"
    assert Shape(answer.value("T × (H+1)"), symbols=["T", "H"]).check("T, 1+H").verdict == "correct"


def test_mistakes():
    answer = Shape(np.array([8, 14, 14]))
    padding = Mistake("one-sided", (8, 13, 13), "Pad both sides.")
    found = [
        [mistake.id for mistake in answer.check(typed, [padding]).mistakes]
        for typed in (answer.wrong_text(padding), "14x14x8", "14x14", "8x15x15")
    ]
    assert found == [["one-sided"], ["axis-order"], ["wrong-shape"], []]


@pytest.mark.parametrize("key", [[1.5], [-1], "32", 32, ["n"]])
def test_bad_keys(key):
    with pytest.raises(ValueError, match="The key"):
        Shape(key)
