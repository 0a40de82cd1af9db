"""Times the checking of a derivation: a usual one, growth with length, and the costliest admitted.

Run it on an idle machine: python benchmarks/workings.py
It exits with 1 if a target is missed.
"""

import statistics
import sys
import time
from collections.abc import Callable

from gradrill_graders.answers import Milestone, Working
from gradrill_graders.answers.working.lines import MAX_LINES

USUAL_MS = 50
WORST_MS = 2000
GROWTH = 1.5  # how much more each line may cost in the longest working than in a short one

RIDGE = Working(
    "w",
    "(X^T X + lambda I)^-1 X^T y",
    {"X": ["n", "d"], "y": ["n"], "w": ["d"], "lambda": "positive"},
    {"L": "norm(y - X w)^2 + lambda norm(w)^2"},
    solve=True,
    milestones=[Milestone("dL/dw"), Milestone("X^T X w + lambda w = X^T y")],
)
RIDGE_TEXT = """L = (y - Xw)^T (y - Xw) + λ w^T w
= y^T y - y^T X w - w^T X^T y + w^T X^T X w + λ w^T w
= y^T y - 2 w^T X^T y + w^T (X^T X + λI) w
d/dw (w^T X^T y) = X^T y
d/dw (w^T (X^T X + λI) w) = 2 (X^T X + λI) w
so dL/dw = -2 X^T y + 2 (X^T X + λI) w
setting this to zero, -2 X^T y + 2 (X^T X + λI) w = 0
(X^T X + λI) w = X^T y
w = (X^T X + λI)^-1 X^T y
and d^2L/dw^2 = 2 (X^T X + λI) > 0"""
HESSIAN = Working(
    "d^2L/db^2",
    "-X^T diag(p .* (1 - p)) X",
    {"X": ["n", "d"], "y": ["n"], "b": ["d"]},
    {"z": "X b", "p": "s(z)", "L": "sum_i (y_i ln(p_i) + (1 - y_i) ln(1 - p_i))"},
    {"s": "sigmoid"},
    milestones=[Milestone("dL/db")],
)
HESSIAN_TEXT = """dL/dp_i = y_i/p_i - (1 - y_i)/(1 - p_i)
dp_i/dz_i = p_i (1 - p_i)
dL/dz_i = y_i (1 - p_i) - (1 - y_i) p_i = y_i - p_i
dL/db = sum_i (y_i - p_i) x_i
= X^T (y - p)
dp/db = diag(p ⊙ (1 - p)) X
∂²L/∂b_j∂b_k = -sum_i x_ik ∂p_i/∂b_j
= -sum_i p_i (1 - p_i) x_ij x_ik
∇²L = -X^T dp/db
= -X^T diag(p ⊙ (1 - p)) X"""
USUAL = {
    "Ridge regression": (RIDGE, RIDGE_TEXT),
    "The same, with a slip": (RIDGE, RIDGE_TEXT.replace("- 2 w^T", "+ 2 w^T")),
    "The logistic Hessian": (HESSIAN, HESSIAN_TEXT),
    "The same, with a false step": (HESSIAN, HESSIAN_TEXT.replace("-X^T dp", "X^T dp")),
}
# Each gives line n of a working that is as long as is allowed.
COSTLY: dict[str, Callable[[int], str]] = {
    "second derivatives": lambda n: f"∇²({n}L + sum(exp(p)) + sum(ln(p))) = ∇²({n + 1}L) = X'X",
    "derivatives of derivatives": lambda n: (
        f"let c_{n + 1} = d/db sum(c_{n})" if n else "c_1 = dL/db"
    ),
    "names that double": lambda n: (
        f"c_{n + 1} = c_{n} ⊙ c_{n}, ∇sum(c_{n}) = b" if n else "c_1 = b"
    ),
    "many layouts": lambda n: f"X = {n} dp/dz dp/dz dp/dz dp/dz dp/dz dz/db",
    "false sums": lambda n: f"dL/db = {n}b" + " + X'(p + y)" * 7,
    "undefined names": lambda n: f"c_{n} = q b, where r_{n} = q + c_{n + 1}, with u = v",
    "open brackets": lambda n: "L = " + "d(" * 490 + "/db",
    "open fractions": lambda n: "L = " + r"\frac{d{" * 120,
    "open calls": lambda n: "L = " + "L(b" * 330,
    "many words": lambda n: "so the a " * 108 + "L = L",
    "long names": lambda n: "dL/d" + "b_a" * 160 + " = " + "∇_b" * 160,
}


def milliseconds(action: Callable[[str], object], text: str, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action(text)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def longest(line: Callable[[int], str]) -> str:
    lines = [line(n) for n in range(MAX_LINES)]
    while HESSIAN.check("\n".join(lines)).message.startswith("A working can have"):
        lines.pop()
    return "\n".join(lines)


def main() -> int:
    print(f"Ten lines (target {USUAL_MS} ms){'':9}check  preview")
    usual = []
    for name, (working, text) in USUAL.items():
        usual.append(milliseconds(working.check, text, 31))
        print(f"  {name:28}{usual[-1]:7.1f} ms{milliseconds(working.lines, text, 31):6.1f} ms")

    print("\nGrowth with length, when no two lines are alike")
    per_line = []
    for count in (5, 10, 20, 40, 60):
        text = "\n".join(f"d/dw ({n}L) = {2 * n} (X^T (Xw - y) + λw)" for n in range(1, count + 1))
        assert {line.status for line in RIDGE.check(text).lines} == {"true"}
        taken = milliseconds(RIDGE.check, text, 11)
        per_line.append(taken / count)
        print(f"  {count:3} lines{'':19}{taken:7.1f} ms{per_line[-1]:6.2f} ms each")

    print(f"\nThe longest working of each kind (target {WORST_MS:,} ms)")
    worst = []
    for name, line in COSTLY.items():
        worst.append(milliseconds(HESSIAN.check_finally, longest(line), 3))
        print(f"  {name:28}{worst[-1]:7.1f} ms  {HESSIAN.check_finally(longest(line)).verdict}")
    missed = max(usual) >= USUAL_MS or max(worst) >= WORST_MS or per_line[-1] > GROWTH * per_line[1]
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
