"""A working problem of each kind, for an author to start from. They are read as text."""

from pathlib import Path

TASKS = {
    "class": "Code: a class with fit and predict",
    "held-out": "Code: a score on held-out data",
    "network": "Code: a torch network to train",
    "random": "Code: a random algorithm",
    "no-loops": "Code: no loops, and fast enough",
    "modules": "Code: an answer in several files",
    "frame": "Code: data frames",
}
KINDS = {
    "parts": "A question in parts",
    "number": "A number",
    "matrix": "A vector or matrix",
    "shape": "A shape",
    "expression": "A formula",
    "working": "A derivation",
    "prose": "A written explanation",
    "choice": "Multiple choice",
    "quiz": "A fixed quiz: true or false, matching and blanks",
    "order": "Steps to put in order",
    "code": "A coding exercise",
    **TASKS,
}
NOTEBOOK = "notebook"  # no problem, but a manifest of several that one notebook answers


def suffix(kind: str) -> str:
    return ".toml" if kind == NOTEBOOK else ".py"


def source(kind: str) -> str:
    return (Path(__file__).parent / f"{kind}{suffix(kind)}").read_text("utf-8")
