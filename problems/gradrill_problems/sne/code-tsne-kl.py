import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Array, Call, Cases, Code, CodeQuestion, Failure, close
from gradrill_graders.references.sne import (
    LossAndGradient,
    map_affinities,
    squared_distances,
    tsne_loss_and_gradient,
)

problem = Problem(
    "The t-SNE loss and its gradient",
    topic="sne",
    summary="Score a map against the data's affinities, and find the force on each of its points.",
    minutes=20,
    difficulty="hard",
    source="Extends the CS189 midterm review, part B",
    kind="code",
    related=["tsne-q-kl", "code-sne-p", "sne-nonconvex"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    # A right-angled corner with unit sides, whose kernels of 1/2, 1/2 and 1/3 make Q sixteenths.
    corner = np.array([[0, 0], [1, 0], [0, 1]]) * rng.choice([-1, 1], 2) + rng.integers(0, 3, 2)
    shares = rng.permutation([(1, 1, 3), (1, 2, 2), (0, 1, 4), (0, 2, 3)][rng.integers(4)])
    return {"points": rng.permutation(corner), "shares": shares}


@problem.ask
def ask(points: list[list[int]], shares: list[int]) -> CodeQuestion:
    (a, b, c), Y = shares, np.array(points, dtype=float)
    P = np.array([[0, a, b], [a, 0, c], [b, c, 0]]) / 10
    loss, gradient = tsne_loss_and_gradient(P, Y)
    Q = map_affinities(Y, heavy_tails=True)
    pull = (P - Q) / (1 + squared_distances(Y))
    steps = -0.5 * gradient / np.linalg.norm(gradient, axis=1).max()
    return CodeQuestion(
        code.with_examples(Call(tsne_loss_and_gradient, P, Y)),
        statement=r"""
            The rows of $Y \in \mathbb{R}^{n \times k}$ are the points of a t-SNE map, and $P$
            holds the data's joint affinities. With $w_{ij} = 1/(1 + \|y_i - y_j\|^2)$, the map's
            affinities and its loss are

            $$Q_{ij} = \frac{w_{ij}}{\sum_{a \ne b} w_{ab}}, \qquad
            L = \sum_{i \ne j} P_{ij} \ln \frac{P_{ij}}{Q_{ij}}.$$

            Both sums are over ordered pairs, and $0 \ln 0 = 0$. Treating each ordered pair's
            squared distance as a separate variable, you may use

            $$\frac{\partial L}{\partial \|y_i - y_j\|^2} = (P_{ij} - Q_{ij})\,w_{ij}.$$
        """,
        task=r"""
            Write `tsne_loss_and_gradient(P, Y)`, returning `(loss, gradient)`: the number $L$,
            and its gradient with respect to `Y`, of shape `(n, k)`.

            - `P` is a symmetric float64 array of shape `(n, n)`, which sums to 1. Its diagonal
              is zero, and other entries may be too. None is negative.
            - `Y` is a float64 array with $n \ge 3$ and $k \ge 1$. Points may coincide.
        """,
        hints=[
            "`Y[:, None] - Y[None]` holds every difference of two points. What is the kernel on "
            "the diagonal, and should it be in the normaliser?",
            r"Differentiate $\|y_i - y_j\|^2$ with respect to $y_i$. How many ordered pairs hold "
            "both $i$ and $j$?",
        ],
        solution=r"""
            Zero the kernel's diagonal before normalising, and sum the loss only where $P > 0$. The
            squared distance has gradient $2(y_i - y_j)$ in $y_i$, and appears for both $(i, j)$ and
            $(j, i)$, so

            $$\nabla_{y_i} L = 4 \sum_j (P_{ij} - Q_{ij})\,w_{ij}\,(y_i - y_j).$$

            Descent pulls a pair together if $P_{ij} > Q_{ij}$, and pushes it apart otherwise. In
            the example the three pairs have kernels of $\frac12$, $\frac12$ and $\frac13$, so the
            normaliser is $\frac83$, and

            $$Q = \frac1{16} <<sixteenths>>, \qquad L \approx <<loss>>.$$

            The gradient's first row is $4\,[<<second>> \cdot <<to_second>> <<+third>> \cdot
            <<to_third>>] = <<row>>$.
        """,
        values={
            "sixteenths": 16 * Q,
            "loss": loss,
            "second": pull[0, 1],
            "third": pull[0, 2],
            "to_second": tuple(Y[0] - Y[1]),
            "to_third": tuple(Y[0] - Y[2]),
            "row": tuple(gradient[0]),
        },
        figures=[
            plot.figure(
                "The example's three points, each with an arrow along its negative gradient.",
                *(plot.points([y], name) for y, name in zip(Y, ("y₁", "y₂", "y₃"), strict=True)),
                plot.arrows(Y, Y + steps, "direction of descent"),
                title="The example's map",
                equal=True,
            )
        ],
    )


code = Code(
    functions=[tsne_loss_and_gradient],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def tsne_loss_and_gradient(P, Y):
            """Return (loss, gradient): a number, and an array of Y's shape.

            P has shape (n, n), and Y has shape (n, k).
            """
            offsets = Y[:, None] - Y[None]
            squared = np.sum(offsets**2, axis=2)
            kernel = 1 / (1 + squared)
            np.fill_diagonal(kernel, 0)
            Q = kernel / kernel.sum()
            kept = P > 0
            loss = np.sum(P[kept] * np.log(P[kept] / Q[kept]))
            pull = (P - Q) * kernel
            gradient = 4 * np.sum(pull[:, :, None] * offsets, axis=1)
            return loss, gradient
    ''',
)


def case(rng: Generator, Y: Array, zeros: float = 0) -> Call:
    """Draws a P that the map fits badly, so that neither result is close to zero.

    About a share `zeros` of the pairs, and then at least one, have no affinity.
    """
    n = len(Y)
    while True:
        upper = np.triu(rng.integers(1, 6, size=(n, n)) * (rng.random((n, n)) >= zeros), 1)
        if not upper.any() or (zeros and np.count_nonzero(upper) == n * (n - 1) // 2):
            continue
        call = Call(tsne_loss_and_gradient, (upper + upper.T) / (2 * upper.sum()), Y)
        if call.expected.loss > 0.05 and np.abs(call.expected.gradient).max() > 1e-9:
            return call


def grid(rng: Generator, n: int, k: int) -> Array:
    """Distinct points with small whole coordinates."""
    return np.transpose(np.unravel_index(rng.choice(4**k, n, replace=False), [4] * k)).astype(float)


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for n, k in ((3, 1), (3, 2), (4, 1), (4, 2)):
        yield case(rng, grid(rng, n, k))


@code.cases("Larger maps")
def larger(rng: Generator) -> Cases:
    for n, k in ((3, 3), (4, 6), (7, 1), (10, 2), (15, 3), (40, 2)):
        yield case(rng, rng.normal(0, 1.5, size=(n, k)).round(2))


@code.cases("Pairs with no affinity")
def sparse(rng: Generator) -> Cases:
    for n, k, zeros in ((3, 2, 0.3), (5, 2, 0.5), (8, 3, 0.8), (20, 2, 0.9)):
        yield case(rng, rng.normal(size=(n, k)).round(2), zeros)


@code.cases("Coincident points")
def coincident(rng: Generator) -> Cases:
    yield case(rng, grid(rng, 2, 2)[[0, 1, 0]])
    yield case(rng, grid(rng, 3, 1)[[0, 1, 2, 1]])
    yield case(rng, grid(rng, 4, 2)[[0, 1, 0, 2, 3, 0, 3]])


@code.cases("Very tight and very wide maps")
def scaled(rng: Generator) -> Cases:
    for scale in (1e-4, 1e-2, 20, 200):
        yield case(rng, scale * rng.normal(size=(6, 2)).round(2))


def only_the_loss_is_nan(
    result: LossAndGradient | Failure, expected: LossAndGradient, P: Array, Y: Array
) -> bool:
    if isinstance(result, Failure) or not close(result.gradient, expected.gradient):
        return False
    return bool(np.isnan(result.loss) or np.isclose(result.loss, expected.loss, rtol=1e-4))


LOSS = "P[kept] * np.log(P[kept] / Q[kept])"

code.mistake(
    "zero-log-zero",
    "The loss is NaN, because NumPy does not take 0 · ln 0 as 0. Sum only where P is positive.",
    {"P > 0": "P >= 0"},
    fits=only_the_loss_is_nan,
)
code.mistake(
    "coincident-dropped",
    "Your code goes wrong only when two points coincide. Their kernel is 1, so remove the diagonal "
    "by its position, not by looking for zero distances, and do not divide by a distance.",
    {"np.fill_diagonal(kernel, 0)": "kernel[squared == 0] = 0"},
    only_when=lambda P, Y: len(np.unique(Y, axis=0)) < len(Y),
)
code.mistake(
    "repulsion-lost",
    "Pairs with P = 0 were left out. They add no term to the loss, but they are in Q's normaliser, "
    "and so they still repel.",
    {"np.fill_diagonal(kernel, 0)": "kernel[P == 0] = 0"},
    {"(P - Q) * kernel": "(P - Q) * kernel * kept"},
)
code.mistake(
    "unordered-pairs",
    "Each pair was counted once. The normaliser and the loss count both (i, j) and (j, i).",
    {"kernel.sum()": "np.triu(kernel).sum()"},
    {"P > 0": "np.triu(P) > 0"},
)
code.mistake(
    "kl-reversed",
    "That is KL(Q ‖ P). The data's affinities, P, weight the terms.",
    {LOSS: "Q[kept] * np.log(Q[kept] / P[kept])"},
)
code.mistake(
    "cross-entropy",
    "That loss is the cross-entropy. It has the right gradient, but lacks the term P ln P.",
    {LOSS: "-P[kept] * np.log(Q[kept])"},
)
