"""Slugs for imported problems, which never take the place of another's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_LENGTH = 50  # which leaves room for a number


def slug_of(title: str) -> str:
    """Empty if the title has too few Latin letters to say anything."""
    letters = unicodedata.normalize("NFKD", title.casefold())
    slug = "-".join(re.findall("[a-z0-9]+", re.sub("[\u0300-\u036f'’]", "", letters)))
    slug = slug if len(slug) <= _LENGTH else slug[: _LENGTH + 1].rpartition("-")[0]
    return slug if re.search("[a-z].*[a-z]", slug) else ""


class FreeSlugs:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._tries: Counter[str] = Counter()

    def take(self, wanted: str) -> str:
        """It, or it with the first number that is free."""
        slug = wanted
        while slug in self._taken:
            self._tries[wanted] += 1
            slug = f"{wanted}-{self._tries[wanted] + 1}"
        self._taken.add(slug)
        return slug
