"""What a student hands in for one problem: code, an answers file, or one of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gradrill.pipeline.files import Files, Opener, opener, read_text
from gradrill_graders.reports import ShownPart
from gradrill_graders.verdicts import Unreadable

CODE = (".py", ".ipynb")
ANSWERS = ".txt"

_STAMP = re.compile(r"# *gradrill (variant|attempt):? *([0-9a-f]{1,20})\b", re.IGNORECASE)
_HEADING = re.compile(
    r"\s*(?:(?P<id>[\w.()-]{1,100})\s*[:=]|\(?(?P<bracketed>[A-Za-z][\w.-]{0,99})\)(?=\s|$))"
)
_PUNCTUATION = re.compile(r"\W|_")


@dataclass(frozen=True)
class Work:
    file: str
    code: str | None = None
    typed: str | None = None

    def stamp(self, kind: str) -> str | None:
        """Which question it answers: the seed of a `variant`, or the id of a server's `attempt`."""
        stamps = _STAMP.findall(f"{self.typed or ''}\n{self.code or ''}")
        return next((value for found, value in stamps if found.lower() == kind), None)

    def answers(self, parts: Sequence[ShownPart]) -> dict[str, str]:
        code = {part.id: self.code or "" for part in parts if part.kind == "code"}
        if not code and self.typed is None:
            raise Unreadable(f"This problem takes no code. Give an answers file, ending {ANSWERS}.")
        return _typed_answers(self.typed or "", parts) | code


def at(path: Path, *, takes_typed: bool) -> Work:
    """The file, with its other half if the problem has both code and typed parts."""
    if not takes_typed:
        return Work(str(path), code=read_text(path))
    others = [path.with_suffix(suffix) for suffix in (*CODE, ANSWERS)]
    files = {PurePosixPath(p): opener(p) for p in (path, *others) if p.is_file()}
    return _paired(PurePosixPath(path), files, takes_typed=True)


def find(files: Files, name: str, *, takes_typed: bool, alone: bool) -> Work | None:
    """The named file, however it was renamed on the way. If it is the only one that is asked for,
    it may be called anything."""
    wanted = PurePosixPath(name)
    suffixes = {wanted.suffix.lower(), *CODE, *[ANSWERS] * takes_typed}
    usable = [path for path in files if path.suffix.lower() in suffixes]
    for matches in (
        [path for path in usable if path == wanted],
        [path for path in usable if path.name.lower() == wanted.name.lower()],
        [path for path in usable if _plain(path.stem) == _plain(wanted.stem)],
        [path for path in usable if _is_copy(path.stem, wanted.stem)],
        usable * alone,
    ):
        nearest = [p for p in matches if len(p.parts) == min(len(m.parts) for m in matches)]
        is_pair = takes_typed and len(nearest) == 2 and _are_halves(*nearest)
        if len(nearest) > 1 and not is_pair:
            listed = ", ".join(map(str, sorted(nearest)[:5]))
            raise Unreadable(f"More than one file could be {name}: {listed}.")
        if nearest:
            return _paired(nearest[0], files, takes_typed=takes_typed)
    return None


def _plain(stem: str) -> str:
    return _PUNCTUATION.sub("", stem).lower()


def _is_copy(stem: str, wanted: str) -> bool:
    """As in "pca (1)", "Copy of pca" or a learning platform's "smith_123_456_pca-2"."""
    return bool(re.fullmatch(rf"(.*[_ ])?{re.escape(wanted)}( ?\(\d+\)|-\d+)?", stem, re.I))


def _are_halves(first: PurePosixPath, second: PurePosixPath) -> bool:
    return first.stem == second.stem and _is_code(first) != _is_code(second)


def _is_code(path: PurePosixPath) -> bool:
    return path.suffix.lower() in CODE


def _paired(path: PurePosixPath, files: Files, *, takes_typed: bool) -> Work:
    if not takes_typed:
        return Work(str(path), code=read_text(files[path]))
    halves: dict[bool, Opener] = {_is_code(path): files[path]}
    for other in map(path.with_suffix, (*CODE, ANSWERS)):
        if other in files:
            halves.setdefault(_is_code(other), files[other])
    code, typed = (
        read_text(halves[is_code]) if is_code in halves else None for is_code in (True, False)
    )
    return Work(str(path), code, typed)


def _typed_answers(text: str, parts: Sequence[ShownPart]) -> dict[str, str]:
    """Each starts `id:` or `(id)`, and runs to the next. With no quoting, LaTeX is safe."""
    names = {_plain(name): part for part in parts for name in (part.label, part.id) if name}
    lines: dict[str, list[str]] = {}
    current: list[str] | None = None
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        heading = _HEADING.match(line)
        if heading and (part := names.get(_plain(heading["id"] or heading["bracketed"]))):
            if part.id in lines:
                raise Unreadable(f"Line {number} answers part {part.id} again.", line=number)
            current = lines[part.id] = [line[heading.end() :]]
        elif current is not None and not (heading and heading["id"] and ":" in heading[0]):
            current.append(line)
        elif heading or current is not None:
            ids = ", ".join(part.id for part in parts)
            raise Unreadable(f"Line {number} names no part. The parts are: {ids}.", line=number)
    if (
        text.strip()
        and not lines
        and any(line.strip()[:1] not in "#" for line in text.splitlines())
    ):
        raise Unreadable(f"Start each answer with its part, as in `{parts[0].id}: ...`.")
    given = {id: "\n".join(written).strip() for id, written in lines.items()}
    return {p.id: _option_ids(p, given[p.id]) for p in parts if p.id in given and p.kind != "code"}


def _option_ids(part: ShownPart, given: str) -> str:
    """Options are given by their numbers in the statement."""
    if not part.options:
        return given
    ids = {str(number): option.id for number, option in enumerate(part.options, 1)}
    words = re.findall(r"[^\s,;\[\]]+", given)
    if unknown := [word for word in words if word not in (*ids, *ids.values())]:
        raise Unreadable(f"Part {part.id} has options 1 to {len(ids)}, and no {unknown[0][:20]}.")
    return ",".join(ids.get(word, word) for word in words)
