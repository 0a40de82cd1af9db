"""Changes the lists of files in a problem's text, for an author who uses the editor's menus."""

import ast
import json

from gradrill_graders.files.naming import LISTS, Role, listed, problem_calls
from gradrill_graders.flaws import Flaw


def relisted(text: str, name: str, role: Role) -> str:
    """With the file in the list for that role, and in no other. Raises Flaw if it cannot be."""
    for argument, its_role in LISTS.items():
        before = [entry.name for entry in listed(text) if entry.role == its_role]
        if (name in before) != (role == its_role):
            after = [*before, name] if role == its_role else [n for n in before if n != name]
            text = _with_argument(text, argument, json.dumps(after, ensure_ascii=False))
    return text


def _with_argument(text: str, argument: str, value: str) -> str:
    if not (call := next(problem_calls(text), None)) or not call.keywords:
        raise Flaw("runs", "The problem file must load before its files can be listed in it.")
    code = text.removeprefix("\ufeff").encode()  # since `ast` counts in bytes
    lines = code.splitlines(keepends=True)

    def span(node: ast.keyword) -> tuple[int, int]:
        assert node.end_lineno
        first, last = (sum(map(len, lines[: line - 1])) for line in (node.lineno, node.end_lineno))
        return first + node.col_offset, last + (node.end_col_offset or 0)

    new, last = f"{argument}={value}", call.keywords[-1]
    if old := next((keyword for keyword in call.keywords if keyword.arg == argument), None):
        start, end = span(old)
    else:
        start = end = span(last)[1]
        indent = lines[last.lineno - 1][: last.col_offset]
        new = f",\n{indent.decode()}{new}" if indent.isspace() else f", {new}"
    return (code[:start] + new.encode() + code[end:]).decode()
