import numpy as np

from gradrill_graders.answers import Matrix, Mistake
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.cnn import conv2d

problem = Problem(
    "Convolution by hand",
    topic="cnn",
    summary="Slide a kernel along a signal and over a small image, with padding and a stride.",
    minutes=8,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["conv-shape", "kernel-symmetry", "code-conv2d"],
)

# In each of these the kernel reaches the padding at both ends, so neither can be forgotten.
SIGNALS = [(5, 1, 1), (7, 2, 1), (7, 3, 1), (6, 2, 2)]  # length, stride, padding
IMAGES = [  # shape, kernel's side, stride, padding
    ((3, 4), 2, 1, 0),
    ((4, 5), 2, 2, 0),
    ((4, 4), 2, 2, 1),
    ((3, 5), 3, 2, 1),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    length, *along = SIGNALS[rng.integers(len(SIGNALS))]
    shape, side, *across = IMAGES[rng.integers(len(IMAGES))]
    weights = [-2, -1, 1, 2, 3] if side == 2 else [-1, -1, -1, 0, 0, 0, 1, 1, 2]
    return {
        "x": rng.integers(1, 7, size=length),
        "k": rng.choice([-2, -1, 1, 2, 3], 3, replace=False),
        "along": along,
        "X": rng.integers(0, 5, size=shape),
        "K": rng.choice(weights, (side, side), replace=False),
        "across": across,
    }


def slide(x: Array, kernel: Array, stride: int, before: int, after: int) -> Array:
    """A signal is an image with one row. The two ends are padded separately, to model slips."""
    image, weight = (np.atleast_2d(a)[None, None] for a in (np.pad(x, (before, after)), kernel))
    y = conv2d(image, weight, np.zeros(1), (stride, stride), (0, 0))[0, 0]
    return np.asarray(y[0] if x.ndim == 1 else y)


def convolution(prompt: str, x: Array, kernel: Array, stride: int, p: int, marks: int) -> Part:
    slips = [
        Mistake(
            "flipped-kernel",
            slide(x, np.flip(kernel), stride, p, p),
            "The kernel was flipped, as in signal processing. Here it is laid down as written.",
        )
    ]
    if p:
        both = "The zeros were added on one side only. Each axis is padded at both ends."
        unpadded = "The kernel should start on the padding. Write in the zeros at both ends first."
        bare, trailing = slide(x, kernel, stride, 0, 0), slide(x, kernel, stride, 0, p)
        slips += [
            Mistake("one-sided-padding", slide(x, kernel, stride, p, 0), both),
            Mistake("padding-ignored", bare, unpadded),
        ]
        if trailing.shape != bare.shape:  # a stride may stop short of zeros that only trail
            slips.append(Mistake("one-sided-padding", trailing, both))
    if stride > 1:
        moves = f"The kernel moved one place at a time. It should move {stride}."
        slips.append(Mistake("stride-ignored", slide(x, kernel, 1, p, p), moves))
    if x.ndim == 2:
        rows = "The kernel was transposed. Its first row lies on the first row of the patch."
        slips.append(Mistake("kernel-transposed", slide(x, kernel.T, stride, p, p), rows))
    prompt += f" Use stride {stride} and {f'padding {p}' if p else 'no padding'}."
    return Part(prompt, Matrix(slide(x, kernel, stride, p, p)), marks, mistakes=slips)


def products(patch: Array, kernel: Array) -> str:
    pairs = zip(kernel.flat, patch.flat, strict=True)
    return " + ".join(rf"{f'({k})' if k < 0 else k} \cdot {x}" for k, x in pairs)


@problem.ask
def ask(
    x: list[int],
    k: list[int],
    along: list[int],
    X: list[list[int]],
    K: list[list[int]],
    across: list[int],
) -> Question:
    signal, taps, image, kernel = map(np.array, (x, k, X, K))
    (step, ends), (stride, border), side = along, across, len(K)
    padded_signal, padded_image = np.pad(signal, ends), np.pad(image, border)
    output = slide(image, kernel, stride, border, border)
    one = "Find the output vector for the signal $x = <<signal>>$ and the kernel $k = <<taps>>$."
    two = "Find the output matrix for the image $X = <<X>>$ and the kernel $K = <<K>>$."
    return Question(
        statement=r"""
            A convolutional layer does **not** flip its kernel. Padding $p$ puts $p$ zeros at each
            end of the input $x$, to give $\tilde x$. With stride $s$, and counting from 0,

            $$y_i = \sum_j k_j \, \tilde x_{is + j}.$$

            An image is treated in the same way along both axes. A position at which the kernel
            would overhang the padded input is dropped. There is no bias and no activation.
        """,
        parts=[
            convolution(one, signal, taps, step, ends, marks=2),
            convolution(two, image, kernel, stride, border, marks=3),
        ],
        figures=[
            plot.figure("The image of part (b), shaded.", plot.heatmap(X), title="Image X"),
            plot.figure("The kernel of part (b), shaded.", plot.heatmap(K), title="Kernel K"),
        ],
        hints=[
            "Write out the padded input first, and mark each place where the kernel starts.",
            "At each place, multiply the entries that lie on top of one another, and add them up.",
        ],
        solution=r"""
            **(a)** The padded signal is $<<padded_signal>>$, and the kernel starts at positions
            $<<starts>>$. The first output is $<<first>> = <<y0>>$. Carrying on gives $y = <<y>>$.

            **(b)** The kernel slides over

            $$\tilde X = <<padded_image>>.$$

            For the second entry of the top row it has moved right by <<stride>>, and covers
            $<<patch>>$. Multiplying entry by entry and adding gives $<<second>> = <<Y01>>$.
            The whole output is

            $$Y = <<Y>>.$$
        """,
        solution_figures=[
            plot.figure("The output of part (b), shaded.", plot.heatmap(output), title="Output Y")
        ],
        values={
            "signal": tuple(x),
            "taps": tuple(k),
            "padded_signal": tuple(padded_signal),
            "starts": ", ".join(map(str, range(0, len(padded_signal) - 2, step))),
            "first": products(padded_signal[:3], taps),
            "y": (y := tuple(slide(signal, taps, step, ends, ends))),
            "y0": y[0],
            "padded_image": padded_image,
            "stride": stride,
            "patch": (patch := padded_image[:side, stride : stride + side]),
            "second": products(patch, kernel),
            "Y01": output[0, 1],
            "Y": output,
        },
    )
