"""Results for GitHub Actions: a job summary, and annotations on lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from gradrill.cli.pipeline.gathering import files_asked
from gradrill.cli.pipeline.marking import Result
from gradrill.cli.pipeline.reports.text import (
    as_notes,
    feedback,
    one_line,
    provenance,
    standing,
    total,
)

_IN_PROPERTY = "%\n:,"
_MAX_ANNOTATIONS = 10  # GitHub drops any more of one level from one step


def as_markdown(results: Sequence[Result]) -> str:
    sections = [f"## {total(results)}"]
    for result in results:
        sign = "❌" if not result.is_right else "⏳" if _awaits(result) else "✅"
        sections.append(f"### {sign} {_literal(result.file)}: {standing(result)}")
        sections.append(_literal(provenance(result)))
        if text := feedback(result):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            sections.append(f"{fence}text\n{text}\n{fence}")
    return "\n\n".join(sections) + "\n"


def as_annotations(results: Sequence[Result]) -> str:
    wrong = [result for result in results if not result.is_right]
    summarised = [r for r in results if r.is_right and (r.notices or _awaits(r))]
    pointers = islice(_pointers(wrong), _MAX_ANNOTATIONS)
    return "".join([*_annotations("error", wrong), *pointers, *_annotations("notice", summarised)])


def _pointers(results: Sequence[Result]) -> Iterator[str]:
    """As warnings, to leave room for each file's error. GitHub cannot mark a notebook's line."""
    for result in results:
        for part in result.grade.parts if result.file.endswith(".py") else ():
            for pointer in part.pointers:
                place = {"file": one_line(result.file), "line": pointer.line}
                yield _command("warning", pointer.message, **place, title="Look at this line")


def _awaits(result: Result) -> bool:
    return result.out_of < result.marks


def _annotations(level: str, results: Sequence[Result]) -> Iterator[str]:
    """If there are too many, the last one that GitHub shows lists all the rest."""
    shown = len(results) if len(results) <= _MAX_ANNOTATIONS else _MAX_ANNOTATIONS - 1
    for result in results[:shown]:
        # A working's line is counted within its answer, which is not in the code's file.
        failed_on = (part.line for part in result.grade.parts if part.line and not part.lines)
        line = next(failed_on, None) or min(result.grade.pointed_lines, default=1)
        is_whole = result.file.endswith(".py") and not files_asked(result.parts)
        place = {"file": one_line(result.file), "line": line if is_whole else 1}
        title = one_line(f"{result.problem}: {standing(result)}")
        is_brief = level == "notice" and not _awaits(result)
        text = "\n".join(as_notes(result.notices)) if is_brief else feedback(result)
        yield _command(level, text, **place, title=title)
    if rest := results[shown:]:
        lines = (
            line
            for result in rest
            for line in (one_line(f"{result.file}: {standing(result)}"), *as_notes(result.notices))
        )
        yield _command(level, "\n".join(lines), title=f"{len(rest)} more files")


def _command(level: str, text: str, **properties: object) -> str:
    named = ",".join(f"{k}={_escaped(str(v), _IN_PROPERTY)}" for k, v in properties.items())
    return f"::{level} {named}::{_escaped(text)}\n"


def _literal(text: str) -> str:
    return re.sub(r"[^\w ,]|_", lambda sign: f"&#{ord(sign[0])};", one_line(text))


def _escaped(text: str, signs: str = "%\n") -> str:
    return re.sub(f"[{signs}]", lambda sign: f"%{ord(sign[0]):02X}", text)
