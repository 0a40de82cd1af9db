"""A quick run of the publishing check. `gradrill check` does the whole one."""

import pytest

from benchmarks.extra_solutions import declaring_extras
from gradrill_problems import built_in


@pytest.mark.parametrize("slug", built_in())
@pytest.mark.long
def test_it_passes_with_no_warning(checker, slug):
    seeds = 1 if slug.startswith("torch-") else 2 if slug.startswith("code-") else 5
    assert checker.check(declaring_extras(slug, wrong=False), seeds).findings == ()
