import numpy as np

from gradrill_graders.answers import Choice, Matrix, Mistake, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.cnn import windows

problem = Problem(
    "Does max pooling commute with a shift?",
    topic="cnn",
    summary="Pool a signal and a shifted copy, and say for which shifts pooling is equivariant.",
    minutes=7,
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["kernel-symmetry", "cnn-properties", "code-maxpool"],
)

POOLS = [(2, 2), (3, 3), (3, 2), (4, 2), (4, 3), (2, 1), (3, 1)]  # window, stride


@problem.draw
def draw(rng: Generator) -> Parameters:
    window, stride = POOLS[rng.integers(len(POOLS))]
    return {
        "x": rng.permutation(12) if stride > 1 else rng.choice(10, 8, replace=False),
        "window": window,
        "stride": stride,
        "shift": rng.integers(1, 4),
    }


def round_windows(x: Array, window: int, stride: int) -> Array:
    """One row for each window. Repeating the start of the signal lets them wrap round."""
    return windows(np.r_[x, x[: window - 1]][None], (1, window), (1, stride))[0, :, 0]


def guarantee(stride: int) -> Choice:
    why = (
        "With stride 1 a window starts at every position, so any shift takes windows to windows."
        if stride == 1
        else "A shift takes windows to windows just when it is a whole number of strides."
    )
    steps = {1: "Every shift, though the output may move."} | {
        step: f"The multiples of {step}, and no others." for step in (2, 3, 4)
    }
    options = [
        true(text, why)
        if step == stride
        else false(
            text,
            "Ask which shifts take each window to the place of another window.",
            "always-equivariant" if step == 1 else "wrong-period",
        )
        for step, text in steps.items()
    ]
    return Choice(
        [
            *options,
            false(
                "Every shift, and the output does not even move.",
                "That would be invariance. Move a peak far enough, and other windows report it.",
                "equivariance-as-invariance",
            ),
            false(
                "Whole turns of the circle, and no others.",
                "Some shorter shifts just hand each window's contents to another window.",
                "never-equivariant",
            ),
        ]
    )


@problem.ask
def ask(x: list[int], window: int, stride: int, shift: int) -> Question:
    def pool(signal: Array, step: int = stride) -> Array:
        return np.asarray(round_windows(signal, window, step).max(axis=1))

    signal, moved = np.array(x), np.roll(x, shift)
    y, y_moved = pool(signal), pool(moved)
    places, remainder = divmod(shift, stride)

    def slips(signal: Array) -> list[Mistake]:
        means = round_windows(signal, window, stride).mean(axis=1)
        found = [Mistake("averaged", means, "Those are the windows' means. Take their maxima.")]
        if stride > 1:
            moves = f"The window moved one place at a time. It should move {stride}."
            found.append(Mistake("stride-ignored", pool(signal, 1), moves))
        if window > stride:
            inside = pool(signal)[: (len(x) - window) // stride + 1]
            wraps = "A window that runs off the end is kept here: it wraps round to the start."
            found.append(Mistake("not-wrapped", inside, wraps))
        return found

    first = Part("Find the pooled vector $P(x)$.", Matrix(y), marks=2, mistakes=slips(signal))
    shortcuts = [
        Mistake(
            "equivariance-as-invariance",
            y,
            "That is $P(x)$ again. Write out the shifted signal, and pool it afresh.",
        ),
        Mistake("shifted-left", pool(np.roll(x, -shift)), "The signal was shifted the wrong way."),
    ]
    if stride > 1 and not np.array_equal(np.roll(y, shift), shortcuts[1].wrong):
        assumed = "That shifts the output as far as the input. Shift first, and then pool."
        shortcuts.append(Mistake("always-equivariant", np.roll(y, shift), assumed))
    second = Part(
        "Find $P(S_{<<shift>>}x)$, the result of shifting first and then pooling.",
        Matrix(y_moved),
        marks=2,
        mistakes=[*slips(moved), *shortcuts],
        uses=[first],
        # After a shift by whole strides, it is fair to move one's own first answer along.
        carry=lambda own: (
            Matrix(np.roll(own, places))
            if not remainder and own.shape == y.shape and np.ptp(own)
            else None
        ),
    )
    third = Part(
        "For which shifts $t$ is $P(S_t x)$ a circular shift of $P(x)$, **whatever** the signal?",
        guarantee(stride),
        marks=2,
    )

    if not remainder:
        moral = f"This is $P(x)$ shifted by {places}, since the shift is a whole number of strides."
    elif any(np.array_equal(np.roll(y, turn), y_moved) for turn in range(len(y))):
        moral = "This happens to be a shift of $P(x)$, but other signals would not be so lucky."
    else:
        moral = "This is no shift of $P(x)$, since the entries have been grouped differently."
    return Question(
        statement=r"""
            A signal of length <<n>> lies on a circle, so its last entry is next to its first:

            $$x = <<signal>>.$$

            Max pooling $P$ has a window of <<window>> and stride <<stride>>. Counting from 0, its
            windows start at positions $<<starts>>$, and wrap round if they pass the end.

            The shift $S_t$ moves every entry $t$ places to the **right**, round the circle. For
            example, $S_1$ takes $(a, b, c)$ to $(c, a, b)$.
        """,
        parts=[first, second, third],
        figures=[
            plot.figure(
                "A bar chart of the signal, with one bar for each entry listed in the question.",
                plot.bars(x, map(str, range(len(x)))),
                x="position",
                y="x",
            )
        ],
        hints=[
            "Write out the shifted signal in full. The windows stay where they were.",
            "When do the same entries still share a window after the shift?",
        ],
        solution=r"""
            **(a)** The windows hold <<groups>>, so $P(x) = <<y>>$.

            **(b)** The shifted signal is $<<moved>>$, which pools to $<<y_moved>>$. <<moral>>

            **(c)** Shifting by $m$ strides hands each window's contents to the window $m$ places
            on, so the output shifts by $m$. <<rule>> Pooling is not invariant, as the output
            does move.
        """,
        values={
            "n": len(x),
            "signal": tuple(x),
            "starts": rf"0, {stride}, \dots, {len(x) - stride}",
            "groups": ", ".join(
                f"${tuple(row)}$" for row in round_windows(signal, window, stride).tolist()
            ),
            "y": tuple(y),
            "moved": tuple(moved),
            "y_moved": tuple(y_moved),
            "moral": moral,
            "rule": "With stride 1, that covers every shift."
            if stride == 1
            else f"Any other shift regroups the entries, so only multiples of {stride} are safe.",
        },
    )
