from types import SimpleNamespace

import numpy as np

from gradrill_graders.checking.checker import Checker

DRAWN = {np.random.default_rng(seed).integers(3, 8) for seed in range(20)}
TABLE = """
from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("Doubling", topic="foundations", minutes=1)

@problem.draw
def draw(rng):
    return {"x": rng.integers(3, 8)}

@problem.ask
def ask(x):
    return Question(TEXT, [Part("", Number(2 * x), mistakes=MISTAKES)])
"""


def checked(checker, text='"Double <<x>>."', mistakes="[]"):
    seeds = []

    def do(job):
        seeds.append(job.seed)
        return checker.backend.do(job)

    source = TABLE.replace("TEXT", text).replace("MISTAKES", mistakes)
    return Checker(SimpleNamespace(do=do)).check(source, 20), seeds


def test_a_variant_that_is_drawn_again_is_inspected_once(checker):
    report, seeds = checked(checker)
    assert (report.passed, report.seeds) == (True, 20)
    assert report.variants == len(seeds) == len(DRAWN)


def test_a_fault_in_any_one_variant_is_still_found(checker):
    for x in DRAWN:
        assert not checked(checker, f'"Double <<x>>." + "$" * (x == {x})')[0].passed


def test_no_seed_is_skipped_where_a_draw_may_be_thrown_away(checker):
    report, seeds = checked(checker, mistakes='[Mistake("added", x + 4, "You added.")]')
    assert (report.passed, len(seeds)) == (True, 20)
