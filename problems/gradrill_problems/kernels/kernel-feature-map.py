import numpy as np

from gradrill_graders.answers import Matrix, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.kernels import polynomial_kernel, quadratic_features

problem = Problem(
    "The features behind a quadratic kernel",
    topic="kernels",
    summary="Evaluate a kernel, find its feature map, and measure a distance without the map.",
    minutes=8,
    kind="by-hand",
    related=["code-gram-matrix", "code-kernel-perceptron", "tripos-q4"],
    source="Extends Cambridge 4F10 Tripos 2019, question 4",
)

MONOMIALS = ["x_1^2", "x_2^2", "x_1 x_2", "x_1", "x_2", "1"]  # in the reference's order
ORDERS = [[0, 1, 2, 3, 4, 5], [5, 3, 4, 0, 2, 1], [0, 2, 1, 3, 4, 5], [5, 3, 4, 2, 0, 1]]


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        x, z = rng.choice([-3, -2, -1, 1, 2, 3], (2, 2))
        if abs(x[0]) != abs(x[1]) and (x != z).any():  # so that features out of order show
            return {
                "x": x,
                "z": z,
                "c": rng.integers(1, 6),
                "order": ORDERS[rng.integers(len(ORDERS))],
                "d": rng.integers(4, 21),
            }


@problem.ask
def ask(x: list[int], z: list[int], c: int, order: list[int], d: int) -> Question:
    pair = np.array([x, z])
    (kxx, kxz), (_, kzz) = polynomial_kernel(pair, pair, c, 2)
    phi, dot = quadratic_features(pair[0], c), np.dot(x, z)
    monomials = np.array([x[0] ** 2, x[1] ** 2, x[0] * x[1], *x, 1])
    coefficients, root = phi / monomials, np.sqrt(2)
    distance, count = kxx - 2 * kxz + kzz, (d + 1) * (d + 2) // 2

    value = Part(
        "Evaluate $k(x, z)$.",
        Number(kxz, exact=True, called=["k", "k(x, z)"]),
        mistakes=[
            Mistake("offset-outside", dot**2 + c, "The constant is added before squaring."),
            Mistake("power-lost", dot + c, "That has still to be squared."),
        ],
        hints=["Find the inner product first."],
        solution=r"""
            $x^\top z = <<dot>>$, so $k(x, z) = (<<dot>> + <<c>>)^2 = <<kxz>>$.

            **Where marks are lost.** The constant is added before squaring.
        """,
    )
    slips = [
        (
            "root-two-lost",
            phi / [1, 1, root, root, root, 1],
            "Each cross term of the square occurs twice, and the features must account for that.",
        ),
        (
            "root-two-lost",
            phi / [1, 1, root, 1, 1, 1],
            "The term $x_1 x_2 z_1 z_2$ occurs twice in the square, like the other cross terms.",
        ),
        (
            "root-two-lost",
            phi / [1, 1, 1, root, root, 1],
            "The terms linear in $x$ occur twice in the square, like the other cross term.",
        ),
        (
            "coefficients-unrooted",
            coefficients * phi,
            r"Those are the expansion's coefficients. Each is shared by $\phi(x)$ and $\phi(z)$.",
        ),
        ("coefficients-lost", monomials, "Those are the bare monomials. Each needs its multiple."),
    ]
    if c == 1:  # the bare monomials are then the first slip again
        slips.pop()
    features = Part(
        r"""
        There is a map $\phi$, with $k(x, z) = \phi(x)^\top \phi(z)$ for all inputs, whose six
        entries are **positive** multiples of $<<listed>>$, in that order. Evaluate $\phi(x)$ for
        the $x$ above. You may type roots, as in `3 sqrt(5)`, with commas between the entries.
        """,
        Matrix(phi[order]),
        marks=3,
        mistakes=[Mistake(id, wrong[order], message) for id, wrong, message in slips],
        hints=[
            "Expand the square in letters. Write each term as a function of $x$ times the same "
            "function of $z$."
        ],
        solution=r"""
            In letters, the square is

            $$x_1^2 z_1^2 + x_2^2 z_2^2 + 2 x_1 x_2 z_1 z_2 + <<twice>> x_1 z_1 + <<twice>> x_2
            z_2 + <<square>>.$$

            Each coefficient is shared equally by the two sides, which takes its square root:

            $$\phi(x) = <<formulas>> \approx <<phi>>.$$

            **Where marks are lost.** Each cross term occurs twice, which gives its feature a factor
            of $\sqrt2$.
        """,
    )
    separation = Part(
        r"Find the squared distance $\|\phi(x) - \phi(z)\|^2$.",
        Number(distance, exact=True, called=["d^2", "squared distance"]),
        marks=2,
        uses=[value],
        carry=lambda own: Number(kxx - 2 * own + kzz, exact=True),
        mistakes=[
            Mistake("two-lost", distance + kxz, "The cross term of a square occurs twice."),
            Mistake("cross-term-sign", distance + 4 * kxz, "That is the square of the sum."),
            Mistake(
                "input-distance",
                np.sum((pair[0] - pair[1]) ** 2),
                "That is the squared distance between the inputs, not between their features.",
            ),
        ],
        hints=[
            "A squared distance expands into three inner products, and the kernel gives each one."
        ],
        solution=r"""
            No features are needed, as the squared distance is $k(x, x) - 2k(x, z) + k(z, z) =
            <<kxx>> - 2 \times <<kxz>> + <<kzz>> = <<distance>>$.

            **Where marks are lost.** The distance between the inputs is a different number.
        """,
    )
    size = Part(
        "The same kernel is now used on inputs of length $<<d>>$. How many entries has its map, "
        "with one for each distinct monomial? Give a whole number.",
        Number(count, count=True, called="total"),
        mistakes=[
            Mistake("pairs-counted-twice", d * d + d + 1, "$x_i x_j$ and $x_j x_i$ are the same."),
            Mistake("offset-lost", count - d - 1, "The kernel's constant brings in lower degrees."),
            Mistake("constant-lost", count - 1, "The constant feature counts too."),
        ],
        hints=["Count the squares, the products of two different entries, and then what is left."],
        solution=r"""
            There are $<<d>>$ squares, $\binom{<<d>>}2 = <<pairs>>$ products, $<<d>>$ linear terms
            and a constant: $<<count>>$ in all. The kernel still takes one inner product of length
            $<<d>>$.

            **Where marks are lost.** $x_i x_j$ and $x_j x_i$ are one monomial, and the constant is
            a feature too.
        """,
    )
    multiples = ["", "", r"\sqrt2 \,", *[rf"\sqrt{{{2 * c}}} \," if c != 2 else "2"] * 2]
    formulas = [f"{k} {monomial}" for k, monomial in zip(multiples, MONOMIALS, strict=False)]
    return Question(
        statement=r"""
            A kernel on the plane is $k(x, z) = (x^\top z + <<c>>)^2$. Take $x = <<first>>$ and
            $z = <<second>>$.
        """,
        parts=[value, features, separation, size],
        figures=[
            plot.figure(
                "The vectors x = <<first>> and z = <<second>>, over level sets of the kernel as "
                "its second argument varies. These are straight lines at right angles to x.",
                plot.contours(lambda at: polynomial_kernel(at, pair[:1], c, 2), (-4, 4), (-4, 4)),
                plot.arrows([0, 0], pair, names=["x", "z"]),
                title="Level sets of k(x, ·)",
                equal=True,
            )
        ],
        hints=[
            "The kernel is an inner product of features, so you can check one against the other."
        ],
        solution="""
            Anything that can be written with inner products can be found from the kernel, however
            many features there are.
        """,
        values={
            "first": tuple(x),
            "second": tuple(z),
            "listed": ", \\; ".join(MONOMIALS[place] for place in order),
            "formulas": tuple([*formulas, str(c)][place] for place in order),
            "phi": tuple(phi[order].round(2)),
            "dot": dot,
            "twice": 2 * c,
            "square": c * c,
            "kxx": kxx,
            "kxz": kxz,
            "kzz": kzz,
            "distance": distance,
            "pairs": d * (d - 1) // 2,
            "count": count,
        },
    )
