"""Is it within the limits of a server, so that it can be pushed and set?"""

from collections.abc import Iterator

import msgspec

from gradrill_graders.files.pinning import MAX_SOURCE_CHARACTERS, text_of
from gradrill_graders.flaws import Flaw
from gradrill_graders.jobs import MAX_VARIANT_BYTES
from gradrill_graders.reports import Variant

_ADVICE = "Move its data to a file, and list that in `given` or `kept`."


def flaws(source: str, variant: Variant) -> Iterator[Flaw]:
    if (length := len(text_of(source))) > MAX_SOURCE_CHARACTERS:
        limit = f"A problem file can have {MAX_SOURCE_CHARACTERS:,} characters"
        yield Flaw("runs", f"{limit}, and this has {length:,}. {_ADVICE}")
    if len(msgspec.json.encode(variant)) > MAX_VARIANT_BYTES:
        limit = f"A variant's parameters and text can come to {MAX_VARIANT_BYTES:,} bytes"
        yield Flaw("runs", f"{limit}, and this has more. {_ADVICE}", None, "@problem.draw")
