import numpy as np

from gradrill_graders.authoring import Generator, Parameters, Problem, plot
from gradrill_graders.authoring.coding import Call, Cases, Code, CodeQuestion, each
from gradrill_graders.references.attention import positional_encoding

problem = Problem(
    "Code the positional encodings",
    topic="attention",
    summary="Build the table of sines and cosines that tells a transformer where each token is.",
    minutes=8,
    difficulty="easy",
    kind="code",
    source="CS189 midterm review, part B",
    related=["positional-encoding", "code-attention", "transformer-order"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"L": rng.integers(3, 7), "ratio": rng.choice([2, 3, 4, 5, 8, 10, 16, 20, 25, 50, 100])}


@problem.ask
def ask(L: int, ratio: int) -> CodeQuestion:
    base, t = float(ratio**2), np.linspace(0, 20, 161)
    return CodeQuestion(
        code.with_examples(Call(positional_encoding, L, 4, base)),
        statement=r"""
            A transformer adds row $t$ of a fixed table $P$ to the token at position $t$. The table
            has $L$ rows and an even number $d$ of columns, in which sines and cosines alternate:

            $$P_{t,2i} = \sin \frac{t}{\text{base}^{2i/d}}, \qquad
            P_{t,2i+1} = \cos \frac{t}{\text{base}^{2i/d}}.$$

            Positions, columns and the index $i$ all **count from 0**, and angles are in radians.
            The usual base is 10000.
        """,
        task=r"""
            Write `positional_encoding(L, d, base)`, returning $P$, of shape `(L, d)`.

            - `L` is an integer from 1 to 200, and `d` an even integer from 2 to 64.
            - `base` is a float greater than 1.
        """,
        hints=[
            "Columns $2i$ and $2i + 1$ share an angle. First build the `(L, d/2)` array of angles.",
            "A slice with a step, such as `P[:, ::2]`, can be assigned to.",
        ],
        solution=r"""
            Dividing a column of positions by a row of $d/2$ powers of the base gives all the angles
            at once. Their sines fill the even columns, and their cosines the odd ones.

            In the example $d = 4$, so the divisors are $<<base>>^0 = 1$ and
            $<<base>>^{1/2} = <<ratio>>$. Row 2 has the angles $2$ and $<<angle>>$, which give
            $<<row>>$. Row 0 is $(0, 1, 0, 1)$ for any base, which makes a quick check.
        """,
        values={
            "base": ratio**2,
            "angle": 2 / ratio,
            "row": tuple(positional_encoding(L, 4, base)[2]),
        },
        figures=[
            plot.figure(
                "The four columns as waves against position. Columns 0 and 1 are a fast sine and "
                "cosine, and columns 2 and 3 are a pair four times slower.",
                plot.curve(t, np.sin(t), "column 0"),
                plot.curve(t, np.cos(t), "column 1", dashed=True),
                plot.curve(t, np.sin(t / 4), "column 2"),
                plot.curve(t, np.cos(t / 4), "column 3", dashed=True),
                title="The columns for d = 4 and base 16",
                x="position t",
            )
        ],
    )


code = Code(
    functions=[positional_encoding],
    libraries=["numpy", "scipy"],
    solution='''
        import numpy as np


        def positional_encoding(L, d, base):
            """Return the table P, of shape (L, d), with a row for each position."""
            t = np.arange(L)
            i = np.arange(d // 2)
            angles = t[:, None] / base ** (2 * i / d)
            P = np.zeros((L, d))
            P[:, ::2] = np.sin(angles)
            P[:, 1::2] = np.cos(angles)
            return P
    ''',
)


@code.cases("Small enough to do by hand")
def small(rng: Generator) -> Cases:
    for L, d in ((2, 4), (3, 4), (4, 4), (2, 6), (3, 6)):
        yield Call(positional_encoding, L, d, float(rng.choice([2, 4, 5, 10]) ** (d // 2)))


@code.cases("The usual base")
def usual(rng: Generator) -> Cases:
    for _ in range(5):
        yield Call(positional_encoding, rng.integers(5, 60), 2 * rng.integers(2, 17), 10000.0)
    yield Call(positional_encoding, 200, 64, 10000.0)


@code.cases("Other bases")
def other_bases(rng: Generator) -> Cases:
    for base in (1.5, 7.25, 50.0, 1000.0, 500000.0):
        yield Call(positional_encoding, rng.integers(3, 30), 2 * rng.integers(2, 9), base)


@code.cases("One position or one frequency")
def single(rng: Generator) -> Cases:
    for L, d in ((1, 2), (1, 2 * rng.integers(2, 6)), (2, 2), (rng.integers(3, 12), 2)):
        yield Call(positional_encoding, L, d, 10000.0)


code.mistake(
    "halves",
    "The sines fill one half of each row and the cosines the other. They should alternate.",
    {"return P": "return np.hstack([np.sin(angles), np.cos(angles)])"},
)
code.mistake(
    "sin-cos-swapped",
    "The sines and cosines are swapped. Column 0 is a sine.",
    {"= np.sin": "= (np.cos)", "= np.cos": "= np.sin"},
)
code.mistake(
    "index-from-one",
    "The index i starts at 1. Here it starts at 0, so the first pair's angle is t itself.",
    {"2 * i / d": "2 * (i + 1) / d"},
)
code.mistake(
    "position-from-one",
    "The positions start at 1. Here the first row is position 0.",
    {"np.arange(L)": "np.arange(1, L + 1)"},
)
code.mistake(
    "exponent-doubled",
    "The exponent is twice too large. If your index steps through 0, 2, 4, …, it is 2i already.",
    {"2 * i / d": "4 * i / d"},
)
code.mistake(
    "column-for-pair",
    "Each column has a frequency of its own. A cosine shares that of the sine before it.",
    *each(
        "np.sin(angles)\n    P[:, 1::2] = np.cos(angles)",
        "np.sin(angles)\n    P[:, 1::2] = np.cos(angles / base ** (1 / d))",
        "np.sin(t[:, None] / base ** (4 * i / d))\n"
        "    P[:, 1::2] = np.cos(t[:, None] / base ** ((4 * i + 2) / d))",
    ),
)

code.equivalent("np.arange(d / 2)", "As d is even, these are the same indices, held as floats.")
