"""The files that a problem names. They are read from its text, which may need them to run."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

from gradrill_graders.flaws import Flaw

# A file that is unused has been added in the editor, and the source does not name it yet.
Role = Literal["given", "kept", "picture", "unused"]

MAX_NAME_LENGTH = 100
NAME_RULE = (
    f"A file's name has up to {MAX_NAME_LENGTH} letters, digits, spaces and the signs . _ + - ( ), "
    "with / between folders. No part of it starts or ends with a dot or a space."
)
# Where a link or a picture leads, in Markdown.
TARGET = r"\]\(\s*(<[^<>\n]+>|(?:[^\s()<>]|\([^\s()<>]*\))+)"

LISTS: dict[str, Role] = {"given": "given", "kept": "kept", "pictures": "picture"}
# Few problems have files, and the others are not parsed.
_MAY_LIST = re.compile(rf"(?:{'|'.join(LISTS)})(?:=|\s*=\s*[\[(])")
# Some systems write an accent apart from its letter.
_PART = re.compile(r"(?![. ])[\w\u0300-\u036f .+()-]+(?<![. ])")


@dataclass(frozen=True)
class Listed:
    name: str
    role: Role
    line: int


def is_name(name: str) -> bool:
    """It stays within the folder that it is looked for in, on any system."""
    return len(name) <= MAX_NAME_LENGTH and all(map(_PART.fullmatch, name.split("/")))


def name_in(target: str) -> str:
    return unquote(target.strip("<>")).removeprefix("./")


def may_list_files(text: str) -> bool:
    return bool(_MAY_LIST.search(text))


@lru_cache(maxsize=256)
def listed(text: str) -> tuple[Listed, ...]:
    """What `Problem(...)` lists. Raises Flaw if that cannot be told without running it."""
    calls = problem_calls(text) if may_list_files(text) else ()
    keywords = (word for call in calls for word in call.keywords)
    return tuple(found for word in keywords if word.arg in LISTS for found in _entries(word))


def mentioned(text: str) -> list[str]:
    """The names that its strings link to, if it shows any picture."""
    nodes = _nodes(text) if "![" in text else ()
    strings = (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
    names = {name_in(target) for string in strings for target in re.findall(TARGET, string)}
    return sorted(filter(is_name, names))


def problem_calls(text: str) -> Iterator[ast.Call]:
    for node in _nodes(text):
        match node:
            case ast.Call(ast.Name("Problem") | ast.Attribute(_, "Problem")):
                yield node


def _nodes(text: str) -> Iterator[ast.AST]:
    """None if it does not parse. Loading it then says why."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        yield from ast.walk(ast.parse(text.removeprefix("\ufeff")))


def _entries(keyword: ast.keyword) -> Iterator[Listed]:
    assert keyword.arg
    if not isinstance(keyword.value, ast.List | ast.Tuple):
        raise not_written_out(keyword.arg, keyword.lineno)
    for entry in keyword.value.elts:
        if not (isinstance(entry, ast.Constant) and isinstance(entry.value, str)):
            raise not_written_out(keyword.arg, entry.lineno)
        if not is_name(entry.value):
            raise Flaw("runs", f"{entry.value[:120]!r} cannot be used. {NAME_RULE}", entry.lineno)
        yield Listed(entry.value, LISTS[keyword.arg], entry.lineno)


def not_written_out(argument: str, line: int | None) -> Flaw:
    message = (
        f'Write each name out in the call of Problem, as in {argument}=["a.csv", "b.png"]. '
        "The files are fetched before any of the problem is run."
    )
    return Flaw("runs", message, line, f"{argument}=")
