from collections.abc import Callable

import numpy as np

from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, latex, plot
from gradrill_graders.references import Array

problem = Problem(
    "Which maps commute with a filter?",
    topic="cnn",
    summary="Read a filter's equivariances from the symmetries of its kernel.",
    minutes=7,
    difficulty="hard",
    source="CS189 midterm review, part B",
    kind="concept",
    related=["pool-equivariance", "conv-by-hand", "cnn-properties", "code-conv2d"],
)

MOTIONS: dict[str, Callable[[Array], Array]] = {
    "a left-right mirror": np.fliplr,
    "a top-bottom mirror": np.flipud,
    "a mirror in the main diagonal (the transpose)": np.transpose,
    "a mirror in the other diagonal": lambda k: np.rot90(k, 2).T,
    "a quarter turn": np.rot90,
    "a half turn": lambda k: np.rot90(k, 2),
}
# Places with the same letter get the same weight. Each pattern has different symmetries.
PATTERNS = [
    "aba cdc efe",
    "abc def abc",
    "aba cdc aba",  # both mirrors, but no quarter turn
    "aba bcb aba",
    "abc bde cef",
    "abc deb fda",
    "abc bdb cba",
    "abc ded cba",
]
SHUFFLES = [
    false(
        "Exchanging the top-left pixel with the one on its right.",
        "The two pixels get new neighbours, so the weighted sums near them change.",
        "any-permutation",
    ),
    false(
        "Moving all the even-numbered rows above all the odd-numbered rows.",
        "Rows that were neighbours are parted, and the filter mixes neighbouring rows.",
        "any-permutation",
    ),
]
OTHERS = [
    true(
        "Shifting the image one pixel to the right, with wrapping.",
        "The same weights are used at every position, so the output shifts too.",
    ),
    true(
        "Multiplying every pixel by $-2$.",
        "The filter is linear, so a factor passes straight through it.",
    ),
    true(
        r"Replacing each pixel by the mean of the $3 \times 3$ patch around it, with wrapping.",
        "That is a weighted sum of shifts, and the filter commutes with each of them.",
    ),
    false(
        "Replacing each negative pixel by 0.",
        "Terms of opposite sign can cancel in the filter's sum, but not once one is clipped.",
        "non-linear-commutes",
    ),
    false(
        "Squaring every pixel.",
        "The square of a weighted sum is not the weighted sum of the squares.",
        "non-linear-commutes",
    ),
    false(
        "Setting the left half of the image to 0.",
        "If the blanking comes first, the filter then spreads values across its edge.",
        "masking-commutes",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    weights = dict(zip("abcdef", rng.permutation(range(-3, 4)), strict=False))
    kernel = np.array([[weights[letter] for letter in row] for row in rng.choice(PATTERNS).split()])
    if rng.random() < 0.6:  # weights that sum to 0 detect edges, and to 1 keep a flat image
        kernel[1, 1] += rng.integers(2) - kernel.sum()
    return {"K": kernel}


@problem.ask
def ask(K: list[list[int]]) -> Question:
    kernel = np.array(K)
    total = int(kernel.sum())
    kept = [name for name, move in MOTIONS.items() if np.array_equal(move(kernel), kernel)]
    motions = []
    for name, move in MOTIONS.items():
        text = f"{name.capitalize()}."
        if name in kept:
            motions.append(true(text, "It leaves the kernel unchanged."))
        else:
            inferred = "turn" in name and any("mirror" in other for other in kept)
            why = f"It changes the kernel, to ${latex(move(kernel))}$."
            why += " A mirror symmetry does not imply this one." * inferred
            slip = "mirror-implies-rotation" if inferred else "symmetry-assumed"
            motions.append(false(text, why, slip))
    brightening = (true if total == 1 else false)(
        "Adding 1 to every pixel.",
        f"Adding 1 first raises each output by the sum of the weights, ${total}$. Adding it "
        "afterwards raises each by 1.",
        "offset-misjudged",
    )
    listed = " and ".join(filter(None, [", ".join(kept[:-1]), kept[-1]]))
    return Question(
        statement=r"""
            A filter $f$ replaces each pixel of an $8 \times 8$ image by a weighted sum of the
            $3 \times 3$ patch **centred** on it. The weights are

            $$K = <<K>>.$$

            Pixels are any real numbers. There is no bias or activation, and the image wraps round
            at its edges, so $f$ gives another $8 \times 8$ image.

            A map $T$ **commutes** with $f$ if $f(T(x)) = T(f(x))$ for every image $x$. In other
            words, $f$ is equivariant to $T$.
        """,
        parts=[
            Part(
                "Which of these ways of rearranging the image commute with $f$?",
                Choice([*motions, *SHUFFLES], many=True, show=5),
                marks=3,
            ),
            Part(
                "Which of these other maps commute with $f$?",
                Choice([*OTHERS, brightening], many=True, show=4),
                marks=2,
            ),
        ],
        figures=[
            plot.figure(
                "The kernel given in the question, with each cell shaded by its weight.",
                plot.heatmap(K),
                title="Kernel K",
            )
        ],
        hints=[
            "Try an image with a single non-zero pixel. What does the filter turn it into?",
            "If you turn the image and the kernel together, the output turns. Now hold the kernel.",
            "The filter is linear, and treats every position alike. What does each fact give you?",
        ],
        solution=r"""
            **Mirrors and turns.** Moving the image and the kernel together moves the output. So
            moving the image alone does the same just when the motion leaves $K$ unchanged. Of the
            four mirrors and two turns, this $K$ is unchanged by <<kept>>. Test each one: even the
            left-right and top-bottom mirrors together do not imply a quarter turn.

            **Shifts and shuffles.** Shared weights make any filter commute with circular shifts,
            and by linearity with scalings and sums of them, such as a blur. A general permutation
            of the pixels changes their neighbours, and a mask treats positions unequally.

            **Changes of value.** Non-linear maps of the pixels do not pass through a weighted sum.
            Adding 1 to the input adds the sum of the weights, here $<<total>>$, to the output, so
            it commutes just when that sum is 1.
        """,
        values={
            "total": total,
            "kept": "all six" if len(kept) == len(MOTIONS) else f"just {listed}",
        },
    )
