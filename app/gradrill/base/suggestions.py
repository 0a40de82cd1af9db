"""Help with a mistyped name."""

from collections.abc import Iterable
from difflib import get_close_matches


def no_such_problem(slug: str, known: Iterable[str]) -> str:
    slug = slug[:100]
    nearest = get_close_matches(slug.lower(), list(known), n=1, cutoff=0.5)
    return f"There is no problem {slug!r}." + "".join(f" Did you mean {n}?" for n in nearest)
