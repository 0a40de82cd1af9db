"""One notebook or file that answers several problems. A comment starts each problem's section."""

import json
import re
from collections.abc import Sequence
from typing import Any

from gradrill_graders.code.cells import cells_of
from gradrill_graders.verdicts import Unreadable

_HEADING = re.compile(r"# gradrill problem (\S+):(.*)")


def defined_in(starter: str) -> list[str]:
    return re.findall(r"(?m)^(?:def|class) (\w+)", starter)


def with_section(before: str, slug: str, statement: str, starter: str, *, notebook: bool) -> str:
    """The file's text, with a section added for one more problem. Raises Unreadable."""
    if slug in (found[1] for found in _HEADING.finditer(before)):
        raise Unreadable(f"It has a section for {slug} already.")
    code = f"# gradrill problem {slug}: {', '.join(defined_in(starter))}\n{starter}"
    if not notebook:
        return f"{before.rstrip()}\n\n\n{code}".lstrip()
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    empty = {"cells": [], "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    try:
        whole: Any = json.loads(before) if before else empty
        cells: list[dict[str, Any]] = [
            {"cell_type": "markdown", "source": statement},
            {"cell_type": "code", "source": code, "execution_count": None, "outputs": []},
        ]
        for place, cell in enumerate(cells, len(whole["cells"])):
            id = {"id": f"gradrill-{place}"} if whole["nbformat_minor"] > 4 else {}
            whole["cells"].append(cell | {"metadata": {}} | id)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unreadable("It is not a notebook that can be read.") from None
    return json.dumps(whole, ensure_ascii=False, indent=1) + "\n"


def section_of(answer: str, slug: str) -> tuple[str, str]:
    """The answer with no more of other problems' sections than this one uses; and its own text.

    So work on one problem is no new try at another, and cannot replace another's helper. All that
    is kept stays in its place, for feedback to refer to.
    """
    if not _HEADING.search(answer):
        return answer, ""
    cells = cells_of(answer)
    lines = [line for cell in cells for line in cell.lines]
    owners, asked = [""], {"": set[str]()}  # by line, from 1; and by problem
    for line in lines:
        if heading := _HEADING.match(line):
            asked[heading[1]] = set(re.findall(r"\w+", heading[2]))
        owners.append(heading[1] if heading else owners[-1])
    if slug not in asked:  # then anything may be its answer, but no stamp is its own
        kept = {n for n, line in enumerate(lines, 1) if not (owners[n] and "# gradrill" in line)}
    else:
        kept = {number for number, owner in enumerate(owners) if owner in ("", slug)}
        kept |= _lines_used(answer, slug, owners, asked)
    own = [
        line for n, line in enumerate(lines, 1) if owners[n] == slug and "# gradrill" not in line
    ]
    texts = {
        cell.number or 0: "\n".join(
            line * (number in kept) for number, line in enumerate(cell.lines, cell.first)
        ).rstrip()
        for cell in cells
    }
    if 0 in texts:
        return answer if len(cells) > 1 else texts[0], "\n".join(own)
    last = max((number for number, text in texts.items() if text), default=0)
    stored = [{"cell_type": "code", "source": texts.get(n, "")} for n in range(1, last + 1)]
    return json.dumps({"cells": stored}, ensure_ascii=False, indent=1), "\n".join(own)


def _lines_used(
    answer: str, slug: str, owners: Sequence[str], asked: dict[str, set[str]]
) -> set[int]:
    from gradrill_graders.code.listing import Listing  # which is slow to import
    from gradrill_graders.code.needs import needs_of

    statements = Listing(answer).statements
    ours = {name for s in statements if owners[s.first] == slug for name in s.names.replaces}
    # A later copy of what was asked for is a correction, unless its own problem asks for it too.
    usable = [
        s
        for s in statements
        if owners[s.first] in ("", slug)
        or s.names.now.changes.isdisjoint(ours)
        or s.names.defines & (asked[slug] - asked[owners[s.first]])
    ]
    needed = needs_of(asked[slug], usable).statements
    return {line for statement in needed for line in range(statement.first, statement.last + 1)}
