"""Whether a file is the one that was asked for, though it was renamed on the way."""

import re
from pathlib import PurePosixPath

from gradrill.cli.pipeline.answers_file import plain

# What browsers, file managers and Canvas add to tell one copy from another.
_COPY = r"[ _]?\(\d+\)|-\d+|-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[ _-]+copy( \d+)?"
_ANYTHING = r"[\W_].*"


def likeness(path: PurePosixPath, name: str, *, loosely: bool = False) -> int:
    """How much of `name` the path has, or 0.

    Words may come first, as in "Copy of pca", and the marks of a copy after, as in "pca (1)".
    `loosely`, any words may come after, as in "pca_final".
    """
    wanted = PurePosixPath(name)
    words = r"[\W_]?".join(map(re.escape, re.findall(r"[^\W_]+", wanted.stem)))
    after = f"({_ANYTHING})?" if loosely else f"({_COPY})*"
    if not re.fullmatch(rf"(?i)(.*[_ ])?{words}{after}", path.stem[-150:]):
        return 0
    folders = zip(reversed(path.parent.parts), reversed(wanted.parent.parts), strict=False)
    return 1 + len(plain(wanted.stem)) + sum(plain(a) == plain(b) for a, b in folders)
