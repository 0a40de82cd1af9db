"""Gathers an answer that is in several files into the one text that is marked."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from gradrill.cli.pipeline.files import Files, read_text
from gradrill.cli.pipeline.naming import likeness
from gradrill_graders.code.cells import files_in, joined
from gradrill_graders.reports import ShownPart
from gradrill_graders.verdicts import Unreadable

_MAX_FILES = 50


def files_asked(parts: Sequence[ShownPart] | None) -> list[str]:
    """None, unless the answer is to be in several."""
    return list(dict.fromkeys(n for part in parts or () for n in files_in(part.starter) if n))


def is_one_of(path: PurePosixPath, asked: Sequence[str]) -> bool:
    return path.suffix.lower() == ".py" and any(likeness(path, name) for name in asked)


def gathered(path: PurePosixPath, files: Files, asked: Sequence[str]) -> str:
    """The files that were asked for, from beside this one, and any there that they import."""
    beside = [f for f in files if f.parent == path.parent and f.suffix.lower() == ".py"]
    texts, waiting = dict[str, str](), list(asked)
    while waiting and len(texts) < _MAX_FILES:
        name = waiting.pop(0)
        found = [file for file in beside if file.name == name]
        if not found and name in asked:  # it may have been renamed on the way
            found = [f for f in beside if likeness(f, name) and f.name not in asked]
        if len(found) > 1:
            raise Unreadable(f"More than one file could be {name}: {found[0]}, {found[1]}.")
        if found and name not in texts:
            texts[name] = read_text(files[found[0]])
            imports = re.findall(r"(?m)^\s*(?:from +(\w+)|import +([\w ,]+))", texts[name])
            words = (word for pair in imports for word in re.findall(r"\w+", " ".join(pair)))
            waiting += (f"{word}.py" for word in words)
    return joined(texts)
