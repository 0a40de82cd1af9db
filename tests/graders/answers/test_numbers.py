import math
from fractions import Fraction

import numpy as np
import pytest

from gradrill_graders.answers import Mistake, Number

READINGS = {
    0.25: [
        "1/4",
        "+.25",
        "25%",
        "25 %",
        r"25\%",
        "2.5e-1",
        "2.5 x 10^-1",
        "2.5·10^(-1)",
        "1÷4",
        "1⁄4",
        "x = 0.25",
        r"\hat{p} = 0.25",
        "P(y=1|x) = 0.25",
        "≈0.25",
        "~0.25",
        "answer: 0.25",
        "e = 0.25",
        r"$\frac14$",
        r"\(\dfrac{1}{4}\)",
        r"\boxed{0.25}",
        "`0.25`",
        "0.25.",
        "0{,}25",
        "0,250",
        "0,5^2",
        "０．２５",
        "٠.٢٥",
        "𝟎.𝟐𝟓",
        "\ufeff0.25\r\n",
        "2**-2",
        "4⁻¹",
        "(1/2)²",
        "½·½",
        "¹⁄₄",
        "1/2/2",
        "array([0.25])",
        "array(0.25, dtype=float32)",
        "np.float32(0.25)",
        "Rational(1, 4)",
        "|-1/4|",
        "tensor(0.2500, device='cuda:0', dtype=torch.float64, grad_fn=<DivBackward0>)",
        "max(0,0.25)",
        "min(1, 2, 1/4)",
        "pow(2,-2)",
        "sigmoid(0)(1-sigmoid(0))",
        "σ(0)/2",
        "ans =\n\n  0.2500",
    ],
    math.log(2): [
        "ln 2",
        "ln2",
        "log 2",
        r"\ln 2",
        r"\log_e 2",
        "math.log(2)",
        "-ln(0,5)",
        "LN(2)",
        "ln(4) / 2",
    ],
    3: [
        "log_2 8",
        "log₂8",
        r"\log_{2}(8)",
        "log(8, 2)",
        "ln 8/ln 2",
        "log10(1000)",
        "∛27",
        r"\sqrt[3]{27}",
        "7//2",
        "⌊7/2⌋",
        r"\lceil 2.5 \rceil",
        "3.",
        "3!/2",
        r"\binom{3}{2}",
        "√9",
        "sqrt 9",
    ],
    1234567.5: [
        "1,234,567.5",
        "1 234 567.5",
        "1.234.567,5",
        "1_234_567.5",
        r"1\,234\,567.5",
        "1'234'567.5",
        "1234567,5",
    ],
    1.5: ["1½", "1,5", "1,50", "3(1/2)"],
    -4: ["-2^2", "2*-2", "-(2)(2)", "‐4", "- 4"],
    512: ["2^3^2"],
    2 * math.pi: ["2pi", "2π", r"2\pi", "2*np.pi", "2 pi"],
    0.5 * math.log(2 * math.pi): [
        "1/2 ln(2π)",
        r"\frac{1}{2}\ln 2\pi",
        "0.5*log(2*pi)",
        "ln √(2π)",
    ],
    math.exp(-2): [
        "e^-2",
        "e⁻²",
        "exp(-2)",
        r"\mathrm{e}^{-2}",
        "np.e**-2",
        "E**-2",
        r"\exp\{-2\}",
    ],
    math.tanh(1) ** 2: ["tanh^2(1)", "tanh(1)^2", "tanh²1"],
}


@pytest.mark.parametrize(("key", "typed"), [(k, t) for k, texts in READINGS.items() for t in texts])
def test_reading(key, typed):
    assert Number(1).value(typed) == pytest.approx(key, rel=1e-12)


@pytest.mark.parametrize(
    ("typed", "position", "cause"),
    [
        ("1,234", 0, "1234 or 1.234"),
        ("2 + 12,345", 4, "could mean"),
        ("1,2,3", 0, "not one number"),
        ("(1,2)", 0, "one number"),
        ("0.25, 0.75", 0, "one number"),
        ("1.2.3", 0, "not one number"),
        ("1 1/2", 2, "operator is missing"),
        (r"1\frac{1}{2}", 1, "two ways"),
        ("7 % 2", 4, "operator is missing"),
        ("1/2pi", 3, "two ways"),
        ("1/2√2", 3, "two ways"),
        ("ln 1/2", 4, "two ways"),
        ("e^2pi", 3, "two ways"),
        ("±2", 0, "one answer"),
        ("1/4 = 0.35", 4, "one answer"),
        ("x = 1 or x = 2", 6, "one answer"),
        ("x <= 2", 2, "inequality"),
        ("x ≠ 2", 2, "cannot be used"),
        ("> 2", 0, "inequality"),
        ("3 cm", 2, "“cm”"),
        ("0x10", 1, "“x10”"),
        ("1e", 0, "exponent"),
        ("3×10−4", 2, "power of ten"),
        ("0.25 +- 0.01", 5, "one answer"),
        ("5!!", 2, "cannot be used"),
        ("2①", 1, "cannot be used"),
        ("3e -4", 0, "exponent"),
        ("1 ½", 2, "two ways"),
        ("0.33...", 4, "“...”"),
        ("1/0", 1, "zero"),
        ("√(-1)", 0, "real number"),
        ("ln(0)", 0, "real number"),
        ("1e999", 0, "too large"),
        ("1/9^9^9", 3, "too large"),
        ("1000!", 4, "too large"),
        ("2³ + (1", 5, "never closed"),
        ("1)", 1, "closes nothing"),
        ("2 *", 2, "missing after"),
        (r"\foo{2}", 0, r"\foo"),
        ("1\x00", 1, "U+0000"),
        ("__import__('os')", 0, "subscript"),
        ("(" * 99 + "1" + ")" * 99, 32, "deeply"),
        ("1+" * 400 + "1", 400, "too long"),
        ("1" * 5000, 1000, "too long"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable(typed, position, cause):
    check = Number(1).check(typed)
    assert (check.verdict, check.position) == ("unreadable", position)
    assert cause in check.message


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (Number(1000), ["1001", "999"], ["1001.1", "998.9"]),
        (Number(0.1055), ["0.105", "0.106"], ["0.1052", "0.107"]),
        (Number(1e-13), ["0", "1e-6"], ["2e-6"]),
        (Number(1e-11), ["1e-11"], ["0", "2e-11"]),
        (Number(896, exact=True), ["(3*3*3+1)*32", "896.0", "8960*0.1"], ["897", "896.001"]),
        (Number(10**15, exact=True), ["10^15"], ["10^15+1"]),
        (Number(0, exact=True), ["0"], ["1e-7"]),
        (Number(0.10549, tolerance=1e-6), ["0.10549"], ["0.105"]),
        (Number(5, absolute=0.1), ["5.1", "4.9"], ["5.11"]),
        (Number(2, up_to_sign=True), ["2", "-2"], ["3"]),
        (Number(0.5, accept=lambda x: 0 < x < 1), ["0.1", "0.9"], ["1", "-0.5"]),
    ],
)
def test_tolerances(answer, right, wrong):
    assert [answer.check(typed).verdict for typed in right] == ["correct"] * len(right)
    assert [answer.check(typed).verdict for typed in wrong] == ["incorrect"] * len(wrong)


@pytest.mark.parametrize(
    ("key", "typed", "found"),
    [
        (0.6931, "-0.693", ["wrong-sign"]),
        (0.6931, "0.69", ["too-few-figures"]),
        (0.6931, "69.31", ["constant-factor"]),
        (0.6931, "0.68", []),
        (4, "8", []),
        (123, "120", []),
        (0.003, "0", []),
    ],
)
def test_general_mistakes(key, typed, found):
    assert [mistake.id for mistake in Number(key).check(typed).mistakes] == found


def test_a_named_mistake_replaces_the_general_ones_and_never_spoils_a_right_answer():
    mistakes = [
        Mistake("descent", -2, "Go uphill."),
        Mistake("same", 2, ""),
        Mistake("none", math.nan, ""),
    ]
    assert [mistake.id for mistake in Number(2).check("-2", mistakes).mistakes] == ["descent"]
    assert Number(2).check("2", mistakes) == Number(2).check("2")


def test_a_failing_predicate_is_our_fault():
    assert Number(1, accept=lambda x: 1 / x > 0).check("0").verdict == "fault"


@pytest.mark.parametrize(
    ("key", "text"),
    [
        (Fraction(2, 3), "2/3"),
        (np.int64(12), "12"),
        (0.25, "0.25"),
        (math.pi, "3.14159"),
        (1e-17, "0"),
    ],
)
def test_key_text(key, text):
    assert Number(key).key_text == text


def test_trivial():
    assert Number(0).trivial
    assert not Number(1e-9).trivial


@pytest.mark.parametrize("key", [math.nan, math.inf, "1", None, [1, 2], 1j, 10**400])
def test_bad_keys(key):
    with pytest.raises(ValueError, match="The key"):
        Number(key)
