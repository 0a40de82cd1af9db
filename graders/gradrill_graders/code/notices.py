"""Tells the student which of their code was not run, or did nothing."""

from collections.abc import Iterator
from itertools import groupby

from gradrill_graders.code.listing import Listing
from gradrill_graders.code.loading import Loading
from gradrill_graders.code.messages import PLOTTING

_MAX_LISTED = 5
_QUOTED_CHARACTERS = 40


def notices(listing: Listing, loading: Loading) -> Iterator[str]:
    if spans := list(_left_out(listing, loading)):
        more = f"; and {len(spans) - _MAX_LISTED} more" * (len(spans) > _MAX_LISTED)
        yield f"Left out, as your answer does not need it: {'; '.join(spans[:_MAX_LISTED])}{more}."
    mishaps = list(loading.mishaps.values())
    for mishap in mishaps[:_MAX_LISTED]:
        place = listing.span(mishap.statement.first, mishap.statement.last)
        yield f"Carried on without {place}. {mishap.message[:200]}"
    if len(mishaps) > _MAX_LISTED:
        yield f"Carried on without {len(mishaps) - _MAX_LISTED} more statements that failed."
    if guard := listing.main_guard:
        yield f'The `if __name__ == "__main__"` block on {listing.place(guard.first)} was not run.'
    if any("get_ipython()" in statement.code for statement in loading.seconds):
        yield "Notebook commands, such as `%magic` and `!shell` lines, do nothing here."
    if loading.packages & PLOTTING:
        yield "Plotting does nothing here, so no figure was drawn."
    if "google" in loading.packages:
        yield "Colab's own tools do nothing here."


def _left_out(listing: Listing, loading: Loading) -> Iterator[str]:
    # Starter code imports NumPy, whether or not an answer comes to use it.
    worth_a_word = (s for s in listing.statements if s.code != "import numpy as np")
    for was_run, group in groupby(worth_a_word, loading.seconds.__contains__):
        if not was_run:
            first, *others = group
            last = others[-1] if others else first
            # An import of several modules may have been left out in part.
            text = first.code if first.names.imported else listing.text(first.first)
            quoted = text.partition("\n")[0][:_QUOTED_CHARACTERS]
            cut = " …" * (quoted != text or last.last > first.first)
            yield f"{listing.span(first.first, last.last)} ({quoted}{cut})"
