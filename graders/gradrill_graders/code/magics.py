"""Turns notebook syntax into Python with IPython's own transformer, keeping each line's place."""

import importlib
import importlib.util
import re
import sys
from typing import Any

# The magics whose text is ordinary Python, to be run as if they were not there.
WRAPPERS = {"time", "timeit", "capture", "prun", "writefile", "file", "python", "python3"}
COMMAND = re.compile(r"^\s*[!%?]|=\s*[!%]|\?\s*$")

_TIMED = re.compile(r"^(\s*(?:[\w,][\w, ]*=\s*)?)%time\s+(?=\S)")


def _transformer() -> Any:
    """A judge cannot import once it is confined, and the rest of IPython takes half a second."""
    before = set(sys.modules)
    spec = importlib.util.find_spec("IPython")
    assert spec
    sys.modules.setdefault("IPython", importlib.util.module_from_spec(spec))
    module = importlib.import_module("IPython.core.inputtransformer2")
    for name in sys.modules.keys() - before:
        if name.partition(".")[0] == "IPython":
            del sys.modules[name]
    return module.TransformerManager()


_IPYTHON = _transformer()


def tidied(lines: list[str]) -> list[str]:
    """A cell without its prompts, and without an indent that all of it shares."""
    ended = [f"{line}\n" for line in lines]
    for cleanup in _IPYTHON.cleanup_transforms:
        ended = cleanup(ended)
    kept = "".join(ended).split("\n")[:-1]
    return [""] * (len(lines) - len(kept)) + kept


def as_python(lines: list[str]) -> list[str]:
    """Each command becomes a call of `get_ipython()`, on the line where it starts."""
    lines = [_TIMED.sub(r"\1", line) for line in lines]
    try:
        # Under a first line of our own, so that nothing is taken for the start of a cell.
        made = _IPYTHON.transform_cell("\n".join(["pass", *lines])).split("\n")[1:]
    except Exception:  # as IPython itself does: the text is then reported as it stands
        return lines
    python: list[str] = []
    written = iter(lines)
    for line, original in zip(made, written, strict=False):
        python.append(line)
        while line != original and original.endswith("\\"):  # its continuations were joined to it
            original = next(written, "")
            python.append("")
    return python
