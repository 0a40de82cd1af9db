"""What a student hands in for one problem: code, an answers file, or one of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import NoReturn

from gradrill.pipeline.answers_file import plain, typed_answers
from gradrill.pipeline.files import Files, Opener, opener, read_text
from gradrill_graders.reports import ShownPart
from gradrill_graders.verdicts import Unreadable

CODE = (".py", ".ipynb")
ANSWERS = ".txt"

_MAX_CANDIDATES = 20
_STAMP = re.compile(r"(?i)#[^\S\n]*gradrill[^\S\n]+(variant|attempt):?[^\S\n]*(\w+).*")


@dataclass(frozen=True)
class Work:
    file: str = field(compare=False)
    code: str | None = None
    typed: str | None = None
    passed_over: tuple[str, ...] = ()

    def stamp(self, kind: str) -> str | None:
        """Which question it answers: the seed of a `variant`, or the id of a server's `attempt`."""
        stamps = _STAMP.findall(f"{self.typed or ''}\n{self.code or ''}")
        found = {value[:40] for named, value in stamps if named.lower() == kind}
        if len(found) > 1:
            raise Unreadable(f"This names more than one {kind}: {', '.join(sorted(found)[:5])}.")
        return next(iter(found), None)

    def answers(self, parts: Sequence[ShownPart]) -> dict[str, str]:
        code = {part.id: self.code or "" for part in parts if part.kind == "code"}
        if not code and self.typed is None:
            raise Unreadable(f"This problem takes no code. Give an answers file, ending {ANSWERS}.")
        return typed_answers(self.typed or "", parts) | code

    def is_attempt_at(self, parts: Sequence[ShownPart]) -> bool:
        """As against an untouched starter, or a file about something else."""
        code, starters = _STAMP.sub("", self.code or ""), [p.starter for p in parts if p.starter]
        names = re.findall(r"(?m)^(?:def|class) (\w+)", "".join(starters))
        if any(name in code for name in names) and code.split() != "".join(starters).split():
            return True
        try:
            return any(typed_answers(self.typed or "", parts).values())
        except Unreadable:
            return True


def at(path: Path, parts: Sequence[ShownPart] | None) -> Work:
    """The file, with its other half if the problem has both code and typed parts."""
    if not _takes_typed(parts):
        return Work(str(path), code=read_text(path))
    others = (other for other in map(path.with_suffix, (*CODE, ANSWERS)) if other.is_file())
    return _paired(PurePosixPath(path), {PurePosixPath(p): opener(p) for p in (path, *others)})


def find(
    files: Files,
    name: str,
    others: Sequence[str],
    parts: Sequence[ShownPart] | None,
    *,
    guess: bool,
) -> Work | None:
    """The named file, however it was renamed on the way, unless it is one of the `others`.

    With `guess` it may be called anything. With no `parts`, it may be of either kind.
    """
    suffixes = {PurePosixPath(name).suffix.lower(), *CODE, *[ANSWERS] * _takes_typed(parts)}
    usable = [path for path in files if path.suffix.lower() in suffixes]
    named = [
        path
        for path in usable
        if (fit := likeness(path, name)) and all(likeness(path, other) <= fit for other in others)
    ]
    paths = sorted(
        named or usable * guess, key=lambda path: (str(path) != name, len(path.parts), path)
    )
    if len(paths) > _MAX_CANDIDATES:
        paths = paths[:1] if str(paths[0]) == name else _refuse(name, paths)
    read = (
        _paired(p, files) if _takes_typed(parts) else Work(str(p), read_text(files[p]))
        for p in paths
    )
    found = list(dict.fromkeys(read))  # copies, and the two halves of a pair, are one
    if len(found) > 1 and parts:
        found = [work for work in found if work.is_attempt_at(parts)] or found[:1]
    if len(found) > 1 and found[0].file != name:
        _refuse(name, [work.file for work in found])
    return replace(found[0], passed_over=tuple(w.file for w in found[1:])) if found else None


def likeness(path: PurePosixPath, name: str) -> int:
    """How much of `name` the path has, or 0. It may be a copy, as in "Copy of pca (1)", or have a
    learning platform's prefix, as in "smith_1234_5678_pca-2"."""
    wanted = PurePosixPath(name)
    words = r"[\W_]?".join(map(re.escape, re.findall(r"[^\W_]+", wanted.stem)))
    if not re.fullmatch(rf"(?i)(.*[_ ])?{words}( ?\(\d+\)|-\d+| - copy)*", path.stem[-150:]):
        return 0
    folders = zip(reversed(path.parent.parts), reversed(wanted.parent.parts), strict=False)
    return 1 + len(plain(wanted.stem)) + sum(plain(a) == plain(b) for a, b in folders)


def _refuse(name: str, paths: Sequence[object]) -> NoReturn:
    raise Unreadable(f"More than one file could be {name}: {', '.join(map(str, paths[:5]))}.")


def _takes_typed(parts: Sequence[ShownPart] | None) -> bool:
    return parts is None or any(part.kind != "code" for part in parts)


def _paired(path: PurePosixPath, files: Files) -> Work:
    halves: dict[bool, Opener] = {}
    for half in (path, *map(path.with_suffix, (*CODE, ANSWERS))):
        if half in files:
            halves.setdefault(half.suffix.lower() in CODE, files[half])
    code, typed = (read_text(halves[kind]) if kind in halves else None for kind in (True, False))
    return Work(str(path), code, typed)
