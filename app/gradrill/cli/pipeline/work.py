"""What a student hands in for one problem: code, an answers file, or one of each."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import NoReturn

from gradrill.cli.pipeline.answers_file import typed_answers
from gradrill.cli.pipeline.files import Files, opener, read_code, read_text
from gradrill.cli.pipeline.gathering import files_asked, gathered, is_one_of
from gradrill.cli.pipeline.manifest import Entry
from gradrill.cli.pipeline.naming import likeness
from gradrill.cli.pipeline.sections import defined_in, section_of
from gradrill_graders.reports import ShownPart
from gradrill_graders.verdicts import Unreadable

CODE = (".py", ".ipynb")
ANSWERS = ".txt"
STATEMENT = ".md"

_MAX_CANDIDATES = 20
_STAMP = re.compile(r"(?i)#[^\S\n]*gradrill[^\S\n]+(variant|attempt):?[^\S\n]*(\w+).*")


@dataclass(frozen=True)
class Work:
    file: str = field(compare=False)
    code: str | None = None
    typed: str | None = None
    passed_over: tuple[str, ...] = ()
    statement: str = ""  # the one that came with it, if it has lost its own stamp
    section: str = ""  # its own code, if it shares its file with other problems

    @property
    def notes(self) -> list[str]:
        others = ", ".join(self.passed_over[:5])
        return [f"Marked {self.file}, and not {others}."] * bool(others)

    def stamp(self, kind: str) -> str | None:
        """Which question it answers: the seed of a `variant`, or the id of a server's `attempt`."""
        return _stamp(f"{self.typed or ''}\n{self.code or ''}", kind)

    def statement_stamp(self, kind: str) -> str | None:
        return _stamp(self.statement, kind)

    def any_stamp(self, kind: str) -> str | None:
        return self.stamp(kind) or self.statement_stamp(kind)

    def alone(self, slug: str) -> "Work":
        """Without what is there only for other problems."""
        if not self.code:
            return self
        code, section = section_of(self.code, slug)
        return replace(self, code=code, section=section)

    def with_statement(self, files: Files, slug: str) -> "Work":
        """Pasting an answer over the starter loses its stamp, so the statement has a copy."""
        if _STAMP.search(f"{self.typed or ''}\n{self.code or ''}"):
            return self
        name = slug + STATEMENT
        paths = [path for path in files if path.suffix == STATEMENT and likeness(path, name)]
        texts = []
        for path in paths[:_MAX_CANDIDATES]:
            with suppress(Unreadable):
                texts.append(read_text(files[path]))
        # The likes of kernel-pca.md may fit the name too, so each says which problem it states.
        stamps = re.findall(rf"(?m)^<!-- {re.escape(slug)} (# gradrill .*)", "\n".join(texts))
        return replace(self, statement="\n".join(stamps))

    def answers(self, parts: Sequence[ShownPart]) -> dict[str, str]:
        code = {part.id: self.code or "" for part in parts if part.kind == "code"}
        if code and self.section.split() == " ".join(part.starter for part in parts).split():
            code = {part.id: part.starter for part in parts if part.id in code}  # it uses no try
        if not code and self.typed is None:
            raise Unreadable(f"This problem takes no code. Give an answers file, ending {ANSWERS}.")
        return typed_answers(self.typed or "", parts) | code

    def is_attempt_at(self, parts: Sequence[ShownPart]) -> bool:
        """As against an untouched starter, or a file about something else."""
        code, starters = _STAMP.sub("", self.code or ""), [p.starter for p in parts if p.starter]
        names = defined_in("".join(starters))
        if any(name in code for name in names) and code.split() != "".join(starters).split():
            return True
        try:
            return any(typed_answers(self.typed or "", parts).values())
        except Unreadable:
            return True


def at(path: Path, slug: str, parts: Sequence[ShownPart] | None) -> Work:
    """The file, with its other half if the problem has both code and typed parts."""
    name, halves = PurePosixPath(path), map(path.with_suffix, (*CODE, ANSWERS))
    files = {PurePosixPath(p): opener(p) for p in (path, *filter(Path.is_file, halves))}
    if files_asked(parts):  # the file that is named is meant, and not one that it is a copy of
        beside = (p for p in path.parent.glob("*.py") if p.is_file() and not likeness(name, p.name))
        files |= {PurePosixPath(p): opener(p) for p in beside}
    found = _read(name, files, [], parts).alone(slug)
    if not likeness(name, slug + STATEMENT):  # the statement may have been written for another
        return found
    statement = path.with_name(slug + STATEMENT)
    return found.with_statement({PurePosixPath(statement): opener(statement)}, slug)


def among(
    files: Files, entry: Entry, names: Sequence[str], parts: Sequence[ShownPart] | None, guess: bool
) -> Work | None:
    """The work for one problem of a manifest. `names` are those of all the files asked for."""
    found = find(files, entry.file, names, parts, guess=guess)
    return found and found.alone(entry.slug).with_statement(files, entry.slug)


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
    named = _named(usable, name, others, loosely=False)
    paths = sorted(
        named or (usable if guess else _named(usable, name, others, loosely=True)),
        key=lambda path: (str(path) != name, len(path.parts), path),
    )
    if len(paths) > _MAX_CANDIDATES:
        paths = paths[:1] if str(paths[0]) == name else _refuse(name, paths)
    read = (_read(path, files, named, parts) for path in paths)
    found = list(dict.fromkeys(read))  # copies, and the two halves of a pair, are one
    if len(found) > 1 and parts:
        found = [work for work in found if work.is_attempt_at(parts)] or found[:1]
    if len(found) > 1 and found[0].file != name:
        _refuse(name, [work.file for work in found])
    return replace(found[0], passed_over=tuple(w.file for w in found[1:])) if found else None


def _stamp(text: str, kind: str) -> str | None:
    found = {value[:40] for named, value in _STAMP.findall(text) if named.lower() == kind}
    if len(found) > 1:
        raise Unreadable(f"This names more than one {kind}: {', '.join(sorted(found)[:5])}.")
    return next(iter(found), None)


def _named(
    paths: Sequence[PurePosixPath], name: str, others: Sequence[str], *, loosely: bool
) -> list[PurePosixPath]:
    return [
        path
        for path in paths
        if (fit := likeness(path, name, loosely=loosely))
        and all(likeness(path, other, loosely=loosely) <= fit for other in others)
        and not (loosely and any(likeness(path, other) for other in others))
    ]


def _refuse(name: str, paths: Sequence[object]) -> NoReturn:
    raise Unreadable(f"More than one file could be {name}: {', '.join(map(str, paths[:5]))}.")


def _takes_typed(parts: Sequence[ShownPart] | None) -> bool:
    return parts is None or any(part.kind != "code" for part in parts)


def _read(
    path: PurePosixPath,
    files: Files,
    named: Sequence[PurePosixPath],
    parts: Sequence[ShownPart] | None,
) -> Work:
    """Its other half has the same name, or else is the only one of its kind among the `named`."""
    if not _takes_typed(parts):
        return Work(str(path), _code(path, files, parts))
    others = [other for other in named if _is_code(other) != _is_code(path)]
    halves: dict[bool, PurePosixPath] = {}
    for half in (path, *map(path.with_suffix, (*CODE, ANSWERS)), *others * (len(others) == 1)):
        if half in files:
            halves.setdefault(_is_code(half), half)
    code = _code(halves[True], files, parts) if True in halves else None
    return Work(str(path), code, read_text(files[halves[False]]) if False in halves else None)


def _code(path: PurePosixPath, files: Files, parts: Sequence[ShownPart] | None) -> str:
    asked = files_asked(parts)
    return gathered(path, files, asked) if is_one_of(path, asked) else read_code(path, files[path])


def _is_code(path: PurePosixPath) -> bool:
    return path.suffix.lower() in CODE
