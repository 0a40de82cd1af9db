"""An attachment is a line of an answer's text, which names a file by its digest.

The line therefore fixes the file. Deadlines apply to the text alone, and the file may follow.
"""

import re

_LINE = re.compile(r"^[ \t]*\[attached ([0-9a-f]{64})\][ \t\r]*$\n?", re.MULTILINE)


def line_for(digest: str) -> str:
    return f"[attached {digest}]"


def named_in(text: str) -> list[str]:
    """Each digest once, in order."""
    return list(dict.fromkeys(_LINE.findall(text)))


def without_attachments(text: str) -> str:
    return _LINE.sub("", text)
