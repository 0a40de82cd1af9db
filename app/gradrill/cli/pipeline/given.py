"""The files and pictures that go with a handout."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from urllib.parse import quote

from gradrill.cli.common import Fault
from gradrill.cli.pipeline.work import STATEMENT
from gradrill_graders.files.naming import is_name
from gradrill_graders.files.pictures import ADDRESS, SUFFIXES
from gradrill_graders.files.pinning import Content
from gradrill_graders.reports import GivenFile


def with_given(
    texts: Mapping[str, str], given: Sequence[GivenFile], fetch: Callable[[str], bytes]
) -> dict[str, bytes]:
    """By name. What is given goes beside the answer, which is first, so that its code finds it."""

    @cache
    def whole(digest: str) -> bytes:
        if hashlib.sha256(content := fetch(digest)).hexdigest() != digest:
            raise Fault("One of the problem's files did not arrive whole. Please try again.")
        return content

    def local(address: re.Match[str]) -> str:
        if (digest := address[1]) not in places:
            suffix = SUFFIXES.get(Content.of(whole(digest)).picture, "")
            places[digest] = name = f"{stem}-picture-{len(pictures) + 1}{suffix}"
            pictures[name] = whole(digest)
        return quote(places[digest])

    folder = posixpath.dirname(next(iter(texts)))
    named = {posixpath.join(folder, file.name): file.digest for file in given}
    if not all(is_name(file.name) for file in given) or named.keys() & texts.keys():
        raise Fault("One of the problem's files has a name that cannot be used here.")
    places, pictures = {digest: name for name, digest in named.items()}, dict[str, bytes]()
    statement = next(name for name in texts if name.endswith(STATEMENT))
    stem = statement.removesuffix(STATEMENT)
    texts = {**texts, statement: ADDRESS.sub(local, texts[statement])}
    written = {name: text.encode() for name, text in texts.items()}
    return written | pictures | {name: whole(digest) for name, digest in named.items()}
