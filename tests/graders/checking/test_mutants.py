import pytest

from gradrill_graders.checking.mutants import MAX_MUTANTS, mutants


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("y = (a) + (b)", ["y = (a) - (b)"]),
        ("σ /= μ @ π", ["σ *= μ @ π", "σ /= μ * π"]),
        ("y = x.sum(axis=-1)", ["y = x.mean(axis=-1)", "y = x.sum(axis=0)"]),
        ("y = a <= b or c", ["y = a < b or c", "y = a >= b or c", "y = a <= b and c"]),
        ("y = -X.T", ["y = X.T", "y = -X"]),
        ("y = f(0.5, 2, True, '+')", ["y = f(1.0, 2, True, '+')", "y = f(0.5, 3, True, '+')"]),
    ],
)
def test_one_thing_changes_and_the_rest_reads_as_it_did(line, expected):
    found = mutants(f"# é\n{line}\n")
    assert [mutant.after for mutant in found][: len(expected)] == expected
    assert all(mutant.source == f"# é\n{mutant.after}\n" for mutant in found)


def test_a_long_solution_is_sampled_from_end_to_end():
    found = mutants("".join(f"x{number} = a + b\n" for number in range(1000)))
    assert len(found) <= MAX_MUTANTS
    assert found[-1].after.startswith("x99")
