"""A working problem of each kind, for an author to start from. They are read as text."""

from pathlib import Path

KINDS = {
    "parts": "A question in parts",
    "number": "A number",
    "matrix": "A vector or matrix",
    "shape": "A shape",
    "expression": "A formula",
    "working": "A derivation",
    "prose": "A written explanation",
    "choice": "Multiple choice",
    "order": "Steps to put in order",
    "code": "A coding exercise",
}


def source(kind: str) -> str:
    return (Path(__file__).parent / f"{kind}.py").read_text("utf-8")
