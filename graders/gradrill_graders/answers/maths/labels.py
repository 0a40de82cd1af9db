"""The ways in which a class label is used as an index, each rewritten as a nested subscript."""

import re

from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK

_LABEL = r"(?P<label>[A-Za-z])(?:_|(?P<open>_\{|\[))(?P<index>[a-z])(?(open)[\]}])"
_PAIR = rf" *(?:(?P<first>[a-z]) *(?:==?|,) *)?{_LABEL}(?: *(?:==?|,) *(?P<second>[a-z]))? *"
_INDICATOR = re.compile(rf"(?P<head>(?:1|ones|I|δ|delta){BREAK}?_?)?[(\[{{]{_PAIR}[)\]}}]")


def indicator(chars: str, at: int, vocabulary: Vocabulary) -> tuple[str, int] | None:
    """Reads 1[y_i = k] or δ_{y_i,k} as a subscript of the identity, and says where it ends."""
    match = _match(chars, at, vocabulary)
    if not match or bool(match["first"]) == bool(match["second"]):
        return None
    if not (match["head"] or "=" in match[0]):
        return None
    return f"{match['label']}_{match['index']},{match['first'] or match['second']}", match.end()


def label_index(chars: str, at: int, vocabulary: Vocabulary) -> tuple[str, int] | None:
    """Reads the brackets of t_i(y_i) or T[i, y_i] as a subscript. Nobody multiplies by a label."""
    match = _match(chars, at, vocabulary)
    if not match or match["head"] or match["second"] or "=" in match[0]:
        return None
    places = filter(None, [match["first"], f"{match['label']}_{match['index']}"])
    return ",".join(places), match.end()


def _match(chars: str, at: int, vocabulary: Vocabulary) -> re.Match[str] | None:
    match = _INDICATOR.match(chars, at) if vocabulary.classes else None
    return match if match and match["label"] in vocabulary.classes else None
