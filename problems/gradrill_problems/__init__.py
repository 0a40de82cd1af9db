"""The built-in problems, one file each at <topic>/<slug>.py.

They are read as text and run only in the sandbox, like any instructor's problem.
"""

from pathlib import Path


def built_in() -> dict[str, Path]:
    """The file of each built-in problem, by slug."""
    files = sorted(Path(__file__).parent.glob("*/*.py"))
    return {file.stem: file for file in files}
