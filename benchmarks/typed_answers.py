"""Times the marking of typed answers: usual ones, the costliest admitted, and growth with length.

Run it on an idle machine: python benchmarks/typed_answers.py
It exits with 1 if a target is missed.
"""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

from gradrill_graders.answers import Answer, Expression, Matrix, Number, Shape, Symbol
from gradrill_graders.answers.notations import read_expression, read_numbers
from gradrill_graders.answers.symbols import Declaration

USUAL_MS = 5
WORST_MS = 100
GROWTH = 1.5  # how much more each term may cost in the longest text than in a short one

SYMBOLS: dict[str, Declaration] = {
    "X": ["n", "d"],
    "A": Symbol(["n", "n"], "spd"),
    "y": ["n"],
    "w": ["d"],
    "lambda": "positive",
}
KEY = "inv(X.T @ X + lambda*I) @ X.T @ y"
USUAL = [
    "(XᵀX + λI)⁻¹Xᵀy",
    r"\left(\mathbf{X}^\top\mathbf{X} + \lambda I\right)^{-1}\mathbf{X}^\top\mathbf{y}",
    "np.linalg.solve(X.T @ X + lambda*np.eye(d), X.T @ y)",
    "(sum_i x_i x_i^T + lambda I)^-1 sum_i y_i x_i",
    "(X^T X + 2 lambda I)^-1 X^T y",
    "(X^T X + lambda)^-1 X^T y",
    "-(X^T X + lambda I)^-1 X^T y",
]

VECTOR, SQUARE = Expression(KEY, SYMBOLS), Expression("A", SYMBOLS)
SCALAR = Expression("x", {"x": "positive"})
GRID = Matrix(np.eye(12), up_to_order=True, up_to_scale=True, each="row")
# Each family is an answer, and a text of any number of repeats.
FAMILIES: dict[str, tuple[Answer, Callable[[int], str]]] = {
    "sum of numbers": (Number(1), lambda n: "1+" * n + "1"),
    "Unicode powers": (Number(1), lambda n: "½²+" * n + "1"),
    "long column": (Matrix([1, 2]), lambda n: "-1\n" * n),
    "long numeral": (Matrix([1, 2]), lambda n: "1" + ".0" * n),
    "long LaTeX vector": (Matrix([1, 2]), lambda n: "[" + r"\frac{1}{2}," * n + "1]"),
    "rows in any order": (GRID, lambda n: ("+1 " * 12 + ";") * 11 + "1 " * 11 + "1" + "+0" * n),
    "constant inverses": (Matrix([1]), lambda n: "I_50" + "+I_50^0.5" * n),
    "many axes": (Shape(["n"], symbols=["n"]), lambda n: ",".join(["n+n+n+n+n+n+n+n"] * n)),
    "scalar products": (SCALAR, lambda n: "xxxxxxxxx+" * n + "0.25"),
    "scalar powers": (SCALAR, lambda n: "x^x+" * n + "0.25"),
    "matrix products": (SQUARE, lambda n: "AAAA+" * n + "0.25"),
    "inverses": (SQUARE, lambda n: "A^-1+" * n + "0.25"),
    "matrix roots": (SQUARE, lambda n: "(XX'A)^0.5+" * n + "0.25"),
    "pseudoinverses": (SQUARE, lambda n: "A†+" * n + "0.25"),
    "nested sums": (VECTOR, lambda n: "Σ_iΣ_j A_ij x_i+" * n + "0.25w"),
    "scalars in a matrix": (SQUARE, lambda n: "A+" + "λλλλλλλλλ+" * n + "0.25"),
    "shapes that misfit": (VECTOR, lambda n: "X@w+" + "λλλλλλλλλ+" * n + "X"),
    "unclosed brackets": (Matrix([1]), lambda n: "a" + "({[" * n),
    "unclosed commands": (Matrix([1]), lambda n: r"\mathbf{\hat{_{√[" * n),
    "a long chain": (VECTOR, lambda n: "X'(A^-1)y = " * n + "X'(A^-1)y"),
    "a chain of numbers": (Number(1), lambda n: "1+0+0+0+0+0+0+0+0+0 = " * n + "1"),
    "names that double": (SQUARE, lambda n: "B, B = " + "C+" * n + "C, C = " + "A+" * n + "A"),
    "nested functions": (SCALAR, lambda n: "f(" * n + "x" + ")" * n + " where f(z) = z z z"),
    "long ellipsis": (VECTOR, lambda n: "y_1 " * n + "... " + "y_n " * n),
    "many words": (Matrix([1]), lambda n: "the value and " * n + "is 1"),
    "many remarks": (Matrix([1]), lambda n: "1" + ", the a" * n),
    "many commas": (Matrix([1]), lambda n: "x" + "," * n + "=1"),
    "long label": (Matrix([1]), lambda n: "∇" + "a_b^c" * n + " = 1"),
    "long numeral label": (Number(1), lambda n: "1" * n + "x1 (1) = 1"),
    "unclosed angles": (Matrix([1]), lambda n: "<" + "1," * n + "<1"),
    "unclosed sums": (Matrix([1]), lambda n: "sum(" * n),
    "spaces": (Matrix([1]), lambda n: "1," + " " * n + "1"),
}


def milliseconds(action: Callable[..., object], *args: object, repeats: int = 9) -> float:
    times = []
    for _ in range(repeats):
        read_expression.cache_clear()  # as if the text had not been previewed
        read_numbers.cache_clear()
        start = time.perf_counter()
        action(*args)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def costliest(answer: Answer, text: Callable[[int], str]) -> tuple[float, int]:
    """The time for the most repeats that are readable, or for one more, and the text's length."""
    low, high = 1, 4000
    while low < high:
        middle = (low + high + 1) // 2
        check = answer.check(text(middle))
        over = check.verdict == "unreadable" and (
            "too " in check.message or "most" in check.message
        )
        low, high = (low, middle - 1) if over else (middle, high)
    return max((milliseconds(answer.check, text(n)), len(text(n))) for n in (low, low + 1))


def main() -> int:
    usual = statistics.median(milliseconds(VECTOR.check, text, repeats=101) for text in USUAL)
    print(f"{'Check a matrix expression':28}{usual:7.2f} ms (median; target {USUAL_MS})")
    print(f"{'Preview one':28}{milliseconds(VECTOR.preview, USUAL[0], repeats=101):7.2f} ms")

    print(f"\nThe longest text of each kind (target {WORST_MS} ms)")
    worst = 0.0
    for name, family in FAMILIES.items():
        taken, length = costliest(*family)
        worst = max(worst, taken)
        print(f"  {name:26}{taken:7.2f} ms {length:5} characters")

    print("\nGrowth with length")
    per_term = []
    for terms in (5, 10, 20, 40):  # many more would be refused, which is quicker
        taken = milliseconds(VECTOR.check, "+".join(["X'y"] * terms), repeats=31)
        per_term.append(taken / terms)
        print(f"  {terms:3} terms{'':17}{taken:7.2f} ms {per_term[-1]:5.2f} ms each")
    return int(usual >= USUAL_MS or worst >= WORST_MS or per_term[-1] > GROWTH * per_term[0])


if __name__ == "__main__":
    sys.exit(main())
