"""Results for GitHub Actions: a job summary, and annotations on lines."""

import re
from collections.abc import Sequence

from gradrill.pipeline.marking import Result
from gradrill.pipeline.reports.text import feedback, one_line, provenance, standing, total

_IN_PROPERTY = "%\n:,"


def as_markdown(results: Sequence[Result]) -> str:
    sections = [f"## {total(results)}"]
    for result in results:
        sign = "✅" if result.grade.verdict == "correct" else "❌"
        sections.append(f"### {sign} {_literal(result.file)}: {standing(result)}")
        sections.append(_literal(provenance(result)))
        if text := feedback(result):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            sections.append(f"{fence}text\n{text}\n{fence}")
    return "\n\n".join(sections) + "\n"


def as_annotations(results: Sequence[Result]) -> str:
    lines = []
    for result in (result for result in results if result.grade.verdict != "correct"):
        line = next((part.line for part in result.grade.parts if part.line), 1)
        place = {"file": one_line(result.file), "line": line if result.file.endswith(".py") else 1}
        named = place | {"title": one_line(f"{result.problem}: {standing(result)}")}
        properties = ",".join(f"{k}={_escaped(str(v), _IN_PROPERTY)}" for k, v in named.items())
        lines.append(f"::error {properties}::{_escaped(feedback(result))}\n")
    return "".join(lines)


def _literal(text: str) -> str:
    return re.sub(r"[^\w ,]|_", lambda sign: f"&#{ord(sign[0])};", one_line(text))


def _escaped(text: str, signs: str = "%\n") -> str:
    return re.sub(f"[{signs}]", lambda sign: f"%{ord(sign[0]):02X}", text)
