"""Cases that are drawn ahead of need, and the judges that are kept warm."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from gradrill_graders.judging.backend import WARM_JUDGES
from gradrill_graders.judging.grader import Grader
from tests.support import PCA, UNCENTRED_PCA, edited, source_of, variant_of

# Its verdicts tell whether the cases were drawn before the judge was asked to mark.
TELLING = f"""{source_of("code-pca")}
import traceback
early = {{}}

@code.cases("Telling")
def telling(rng):
    X = rng.normal(size=(2, 9))
    early[X[0, 0]] = "prepare" in [frame.f_code.co_name for frame, _ in traceback.walk_stack(None)]
    yield Call(pca, X, 1)

code.compare = lambda result, expected, X, k: None if early.get(X[0, 0], True) else "drawn late"
"""
BY_VARIANT = edited(
    source_of("code-pca"),
    "    X = np.array(points, dtype=float)\n",
    """    X = np.array(points, dtype=float)
    own = code.with_examples()
    own.groups = []
    own.cases("Its own")(lambda rng: [Call(pca, X + rng.integers(1, 99), k)])
""",
    "code.with_examples(Call(pca, X, k))",
    "own",
)


def settled_seed(grader, source):
    grader.backend._ahead._thread.submit(int).result()
    return grader.fresh_seed(source)


def submit(grader, source, answer, variant=0):
    seed = settled_seed(grader, source)
    return seed, grader.mark(source, variant_of("code-pca", variant), {"a": answer}, seed)


def test_cases_are_drawn_ahead_once_a_problem_is_in_use(watched):
    verdicts = [submit(watched, TELLING, PCA, variant)[1].verdict for variant in range(6)]
    assert verdicts == ["partial"] + ["correct"] * 5


@pytest.mark.parametrize("source", [source_of("code-pca"), BY_VARIANT], ids=["fixed", "by variant"])
def test_the_grade_is_the_one_that_a_cold_judge_gives(watched, grader, source):
    for variant in range(5):
        seed, warm = submit(watched, source, UNCENTRED_PCA, variant)
        assert warm.mistakes
        assert warm == grader.mark(
            source, variant_of("code-pca", variant), {"a": UNCENTRED_PCA}, seed
        )


def test_no_seed_is_given_twice(watched):
    source = source_of("code-pca")

    def seeds(_):
        return [watched.fresh_seed(source), submit(watched, source, PCA)[0]]

    with ThreadPoolExecutor(3) as threads:
        given = [seed for pair in threads.map(seeds, range(15)) for seed in pair]
    assert len(set(given)) == 30
    assert all(0 <= seed < 2**63 for seed in given)


@pytest.mark.parametrize("failure", ["1 / 0", "__import__('os')._exit(0)"])
def test_a_preparation_that_fails_costs_nothing(watched, failure):
    source = edited(
        TELLING,
        "    yield Call(pca, X, 1)",
        f"    early.popitem()[1] and {failure}\n    yield Call(pca, X, 1)",
    )
    assert {submit(watched, source, PCA)[1].verdict for _ in range(4)} == {"correct"}


def test_nothing_is_prepared_unless_a_seed_is_asked_for_and_code_is_run(watched):
    before, typed = dict(watched.backend._ahead._ready), source_of("pca-by-hand")
    for seed in range(3):
        watched.mark(f"{source_of('code-pca')}\n", variant_of("code-pca"), {"a": PCA}, seed)
        watched.mark(typed, variant_of("pca-by-hand"), {"a": "1"}, watched.fresh_seed(typed))
    assert watched.backend._ahead._ready == before


def test_a_backend_need_not_prepare():
    grader = Grader(SimpleNamespace())
    assert grader.fresh_seed("") != grader.fresh_seed("")


def test_a_long_exams_judges_stay_warm_but_their_number_is_bounded(watched):
    def draw(numbers):
        for number in numbers:
            watched.draw(f"{source_of('pca-order')}\n# {number}", 0)
        return set(watched.backend._idle["gradrill_graders.judging.judge"]._judges)

    assert draw(range(14)) == draw(range(14))
    assert len(draw(range(WARM_JUDGES + 5))) == WARM_JUDGES
