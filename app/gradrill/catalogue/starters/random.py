import numpy as np

from gradrill_graders.authoring import Generator, Problem, Question, Seeded
from gradrill_graders.authoring.coding import Cases, Code, CodeQuestion

problem = Problem("Sample from a softmax", topic="networks", minutes=6, kind="code")


@problem.ask
def ask() -> Question:
    return CodeQuestion(
        code,
        statement=r"At temperature $T$, class $k$ has a probability proportional to $e^{z_k / T}$.",
        task="Write `sample(z, T, rng)`, which draws one class with the NumPy generator `rng`.",
    )


code = Code(
    functions=["sample"],
    solution="""
        import numpy as np

        def sample(z, T, rng):
            totals = np.cumsum(np.exp(z / T))
            return np.searchsorted(totals, rng.random() * totals[-1])
    """,
)


@code.random_cases("How often each class is drawn")
def frequencies(rng: Generator) -> Cases:
    for classes, T in ((2, 2.0), (5, 0.5)):
        z = rng.permutation(np.linspace(0, 4 * T / classes, classes)) + rng.integers(3)
        yield code.call("sample", z, T, Seeded(rng))


code.mistake("no-temperature", "The scores were not divided by $T$.", {"z / T": "z"})
code.alternative(
    "the Gumbel trick", "def sample(z, T, rng): return (z / T + rng.gumbel(size=len(z))).argmax()"
)
