"""The four core coding exercises, against its own right and wrong solutions."""

import numpy as np
import pytest

from benchmarks.extra_solutions import declaring_extras
from gradrill_graders.code.comparison import fault_in
from gradrill_graders.code.values import plain
from gradrill_graders.judging.judge import load
from tests.support import grade, question_of, source_of, variant_of

CORE = ["code-cnn-shapes", "code-pca", "code-kernel-perceptron", "code-em-statistics"]


def with_extras(slug):
    problem = load(declaring_extras(slug, wrong=True))
    return problem.question(variant_of(slug).parameters).parts["a"].answer


CODE = {slug: with_extras(slug) for slug in CORE}
RIGHT = [
    pytest.param(slug, source, id=f"{slug}: {style}")
    for slug, code in CODE.items()
    for style, source in {"model": code.solution, **code.alternatives}.items()
]
NEVER_ENDS = {"max-epochs-ignored"}


def cases(code, seed):
    rng = np.random.default_rng(seed)
    return [call for group in code.groups for call in group.draw(rng)]


def passes(code, namespace, call):
    try:
        result = plain(namespace[call.name](*call.fresh_arguments()))
    except (ValueError, IndexError, TypeError):
        return False
    return fault_in(call, result, code.compare) is None


@pytest.mark.parametrize("slug", CODE)
def test_it_is_a_full_exercise(slug):
    code = CODE[slug]
    assert len(cases(code, 0)) >= 20
    assert len(code.groups) >= 4
    assert len(code.alternatives) >= 3
    listed = question_of(slug).parts["a"].answer.bugs
    assert len({bug.diagnosis.id for bug in listed if bug.sources}) == len(listed) >= 8


@pytest.mark.parametrize("slug", CODE)
def test_the_worked_example_varies_and_a_seed_repeats_it(slug):
    prompts = [load(source_of(slug)).variant(seed % 20).parts[0].prompt for seed in range(21)]
    assert len(set(prompts)) >= 18
    assert prompts[0] == prompts[20]


@pytest.mark.parametrize(("slug", "source"), RIGHT)
def test_right_solutions_get_full_marks(either_grader, slug, source):
    for seed, examples in ((11, False), (12, True)):
        result = grade(either_grader, source, slug, seed, examples=examples)
        assert (result.verdict, result.score) == ("correct", 1), result


@pytest.mark.parametrize("slug", CODE)
def test_the_starter_earns_nothing(grader, slug):
    assert grade(grader, CODE[slug].starter, slug).verdict == "unreadable"  # so it uses no try
    result = grade(grader, CODE[slug].starter + "\n_ = 1\n", slug)
    assert (result.verdict, result.score) == ("incorrect", 0)
    assert result.mistakes[0].id == "no-return"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("slug", CODE)
def test_no_seed_lets_a_wrong_solution_through(slug):
    code = CODE[slug]
    for seed in range(100, 110):
        calls = cases(code, seed)
        for bug in (bug for bug in code.bugs if bug.diagnosis.id not in NEVER_ENDS):
            for source in bug.sources:
                exec(source, namespace := {})
                assert not all(passes(code, namespace, call) for call in calls), (seed, source)
